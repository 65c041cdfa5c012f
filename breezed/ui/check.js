// The dialog that checks any text: another chatbot's answer, or a draft.

import { send } from "./api.js";
import { asBase64 } from "./attachments.js";
import { cards, tally } from "./citations.js";
import { dialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { Prose } from "./prose.js";

export function openCheck() {
  const text = h("textarea", {
    rows: 8,
    required: true,
    placeholder: "Its links are read, and each sentence is checked",
  });
  const links = h("input", { placeholder: "https://…" });
  const files = h("input", { type: "file", multiple: true });
  const search = h("input", { type: "checkbox", role: "switch" });
  const go = h("button", { class: "primary" }, "Check");
  const result = h("div", { role: "status" });

  async function submit() {
    go.disabled = true;
    fill(result, h("p", { class: "status" }, "Reading the sources, and checking"));
    try {
      const given = [...(files.files ?? [])].map(async (file) => ({ title: file.name, data: await asBase64(file) }));
      const urls = links.value.split(/\s+/).filter(Boolean);
      const sources = [...urls.map((url) => ({ url })), ...(await Promise.all(given))];
      show(await send("check", { text: text.value.toWellFormed(), sources, search: search.checked }));
    } catch (error) {
      fill(result, h("p", { class: "note error" }, error instanceof Error && error.message));
    } finally {
      go.disabled = false;
    }
  }

  /** @param {Api.CheckReply} found */
  function show(found) {
    const prose = new Prose();
    prose.show(found.text, found, false);
    const searched = found.queries?.map((query) => `“${query}”`).join(", ");
    fill(
      result,
      h("p", { class: "note" }, tally(found)),
      prose.element,
      cards(found.sources),
      searched && h("p", { class: "note" }, `Searched ${searched}`),
      ...(found.notices ?? []).map((notice) => h("p", { class: "note notice" }, notice)),
    );
    result.scrollIntoView({ block: "start" });
  }

  const form = h(
    "form",
    { class: "check", submit },
    h("label", {}, "The text", text),
    h("label", {}, "More sources, if it has no links", links),
    h("label", {}, "Files to check it against", files),
    h("label", { class: "setting" }, "Send sentences that cite nothing to the search engine", search),
    h("div", { class: "row end" }, go),
  );
  dialog("Check a text", [form, result], true);
  text.focus();
}

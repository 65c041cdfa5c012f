// The screen that takes a text to check: another chatbot's answer, a draft, or an article's address.

import { send } from "./api.js";
import { allRead, asBase64, attach, fileChips, fileStates } from "./attachments.js";
import { button, byId, fill, h, Slot } from "./dom.js";
import { draftOf, update } from "./draft.js";
import { open, say } from "./session.js";
import { on, state } from "./state.js";

const HINT = "Paste an answer from any chatbot, a draft with its links, or the address of an article.";

export const isAtStart = () => location.pathname === "/check" && !state.sessionId;

export async function openCheck() {
  if (!isAtStart()) history.pushState(null, "", "/check");
  await open("", false);
  byId("start").querySelector("textarea")?.focus();
}

/** @param {string} label @param {HTMLInputElement} input */
const setting = (label, input) => h("label", { class: "setting" }, h("span", {}, label), input);
const toggle = () => h("input", { type: "checkbox", role: "switch" });

export function mountStart() {
  const text = h("textarea", { required: true, placeholder: HINT, dir: "auto", "aria-label": "The text" });
  const links = h("input", { placeholder: "https://…" });
  const [search, library, reword] = [toggle(), toggle(), toggle()];
  const [notes, chips] = [h("div", { role: "status" }), new Slot()];
  const draft = draftOf("a text to check");
  /** @type {Promise<unknown>} A text must not be sent while a part of it is still being read. */
  let reading = Promise.resolve();

  const keep = () => update(draft, { text: text.value, links: links.value });

  /** It goes in where the cursor is, and can be undone. @param {string} added */
  function insert(added) {
    text.focus();
    if (!document.execCommand("insertText", false, added)) text.setRangeText(added);
    keep();
  }

  /** @param {File} file */
  async function read(file, isPasted = false) {
    fill(notes, h("p", { class: "status" }, `Reading ${file.name}`));
    try {
      const opened = await send("check/draft", { name: file.name, data: await asBase64(file), isPasted });
      fill(notes, ...(opened.notices ?? []).map((notice) => h("p", { class: "note notice" }, notice)));
      return opened.text;
    } catch (error) {
      fill(notes);
      throw error;
    }
  }

  /** @param {File | undefined} file */
  function openDraft(file) {
    if (!file) return;
    reading = read(file).then((opened) => {
      draft.name = file.name;
      text.select();
      insert(opened);
      text.setSelectionRange(0, 0);
      text.scrollTop = 0;
    });
  }

  /** A page's links are only in the rich form of what was copied from it. @param {ClipboardEvent} event */
  function paste(event) {
    const [html = "", plain = ""] = ["text/html", "text/plain"].map((type) => event.clipboardData?.getData(type));
    const isMarkdown = /\]\(https?:|\]: https?:|^\s*https?:\S+\s*$/.test(plain);
    if (isMarkdown || !/<a\s[^>]*href=/i.test(html)) return;
    event.preventDefault();
    reading = read(new File([html], "the pasted text.html"), true).then(insert, (error) => {
      insert(plain);
      throw new Error(`The text was pasted without its links. ${error.message}`);
    });
  }

  function draw() {
    if (text.value !== draft.text) text.value = draft.text;
    if (links.value !== (draft.links ?? "")) links.value = draft.links ?? "";
    chips.show(fileStates(draft), () => [
      h("ul", { class: "row", "aria-label": "Source files" }, ...fileChips(draft, links)),
    ]);
  }

  async function submit() {
    await Promise.allSettled([reading]);
    const urls = links.value.split(/\s+/).filter((url) => /\w/.test(url));
    const given = (await allRead(draft)).map(({ name, data }) => ({ title: name, data }));
    const sources = [...urls.map((url) => ({ url })), ...given];
    const allowed = { library: library.checked || undefined, reword: reword.checked || undefined };
    const check = { sources, search: search.checked, name: draft.name, ...allowed };
    await say(text.value.toWellFormed(), { check, cwd: undefined }); // The new chat's project is not shown here.
    update(draft, { text: "", links: "", name: "", files: [] });
    for (const allowance of [search, reword]) allowance.checked = false; // It was for that text.
    fill(notes);
  }

  /** @param {string} label @param {(picked: File[]) => void} take */
  function picker(label, take, multiple = false) {
    const change = () => {
      take([...(input.files ?? [])]);
      input.value = "";
    };
    const input = h("input", { type: "file", hidden: true, multiple, "aria-label": label, change });
    return h(
      "span",
      {},
      button(label, () => input.click()),
      input,
    );
  }

  /** @param {DragEvent} event */
  function drop(event) {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation(); // It is no attachment for the next message.
    document.body.classList.remove("dropping");
    openDraft(event.dataTransfer.files[0]);
  }

  text.addEventListener("input", keep);
  text.addEventListener("paste", paste);
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) text.form?.requestSubmit();
  });
  links.addEventListener("input", keep);
  on("draft", draw);
  const addFiles = (/** @type {File[]} */ picked) => attach(picked, draft);
  const form = h(
    "form",
    { submit },
    h("p", { class: "soft" }, "Its links are read, and each sentence is checked against its own source."),
    text,
    notes,
    h(
      "div",
      { class: "row" },
      picker("Open a draft", ([file]) => openDraft(file)),
      h("small", { class: "gap" }, "Word, PDF, HTML or text"),
      h("button", { class: "primary", title: "Ctrl+Enter" }, "Check"),
    ),
    h("label", {}, h("small", {}, "More sources, if it has no links"), links),
    h("div", { class: "row" }, picker("Add files as sources", addFiles, true), chips.element),
    setting("Look up sentences that cite nothing in your folders", library),
    setting("Send sentences that cite nothing to the search engine", search),
    setting("Ask for corrections even if the model is not on this machine", reword),
  );
  byId("start").addEventListener("drop", drop);
  on("thread", () => {
    if (form.isConnected !== isAtStart()) fill(byId("start"), isAtStart() && form);
    byId("start").hidden = !isAtStart();
    document.body.classList.toggle("at-start", isAtStart());
  });
}

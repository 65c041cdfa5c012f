// What a new chat offers a newcomer, beside the box to ask in.

import { openCheck } from "./check.js";
import { byId, fill, glyph, h } from "./dom.js";
import { draftOf, update } from "./draft.js";
import { openSettings } from "./settings.js";
import { isRemote, on, state } from "./state.js";

/** @param {string} mode */
const writeIn = (mode) => () => [update(draftOf(), { mode }), byId("input").focus()];

/** @param {import("./dom.js").Glyph} icon @param {string} name @param {string} about @param {Listener} click */
const starter = (icon, name, about, click) =>
  h("button", { type: "button", click }, glyph(icon), h("span", {}, h("strong", {}, name), h("small", {}, about)));

export function mountWelcome() {
  fill(
    byId("starters"),
    starter("check", "Check a draft", "Yours or a chatbot's, against its links", openCheck),
    !isRemote &&
      starter("folder", "Ask your files", "Add a folder of documents or scans", () => openSettings("Library")),
    starter("table", "Fill a table", "Each cell is looked up and cited", writeIn("table")),
    !isRemote && starter("eye", "Watch a question", "Hear when its answer changes", writeIn("watch")),
  );
  on("thread", () => {
    for (const id of ["welcome", "starters"]) byId(id).hidden = Boolean(state.sessionId);
  });
}

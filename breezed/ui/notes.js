// Editors for the two Markdown files that go into every prompt: the memory, and a project's instructions.

import { get, send } from "./api.js";
import { confirmWith, toast } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { folderName } from "./folders.js";

const MERGED = "Saved, together with what was changed elsewhere meanwhile.";

/** @param {HTMLElement} panel */
export async function drawMemory(panel) {
  let { text } = await get("memory");
  const saved = h("span", { class: "soft", role: "status" });
  const editor = h("textarea", { class: "notes", rows: 10, "aria-label": "Memory", input: () => fill(saved) }, text);
  async function save() {
    const typed = editor.value;
    const now = (await send("memory", { text: typed, replaces: text })).text;
    text = editor.value === typed ? now : typed; // What the editor has seen, if the user has typed on.
    if (editor.value === typed) editor.value = now;
    fill(saved, now === typed ? "Saved." : MERGED);
  }
  fill(
    panel,
    h("p", { class: "soft" }, "Every answer is told this. Type /remember in a chat to add a line."),
    editor,
    h("div", { class: "row end" }, saved, button("Save", save, "primary")),
  );
}

/** @param {string} cwd */
export async function editInstructions(cwd) {
  const { text, path } = await get("project", { cwd });
  const editor = h("textarea", { class: "notes", rows: 10, "aria-label": "Instructions" }, text);
  const content = h("div", {}, h("p", { class: "soft" }, `Every chat of this project follows ${path}.`), editor);
  confirmWith(`Instructions for ${folderName(cwd)}`, content, "Save", async () => {
    const now = await send("project", { cwd, text: editor.value, replaces: text });
    if (now.text !== editor.value) setTimeout(toast, 0, MERGED); // Once the dialog has closed.
  });
  editor.focus();
}

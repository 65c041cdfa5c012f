// Editors for the two Markdown files that go into every prompt: the memory, and a project's instructions.

import { get, send } from "./api.js";
import { confirmWith } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { folderName } from "./folders.js";

/** @param {HTMLElement} panel */
export async function drawMemory(panel) {
  const { text } = await get("memory");
  const saved = h("span", { class: "soft", role: "status" });
  const editor = h("textarea", { class: "notes", rows: 10, "aria-label": "Memory", input: () => fill(saved) }, text);
  const save = () => send("memory", { text: editor.value }).then(() => fill(saved, "Saved."));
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
  confirmWith(`Instructions for ${folderName(cwd)}`, content, "Save", () =>
    send("project", { cwd, text: editor.value }),
  );
  editor.focus();
}

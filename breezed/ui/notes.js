// Editors for the two Markdown files that go into every prompt: the memory, and a project's instructions.

import { get, send } from "./api.js";
import { confirmWith, toast } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { folderName } from "./folders.js";
import { keptBox } from "./unsaved.js";

const MERGED = "Saved, together with what was changed elsewhere meanwhile.";

/** @param {HTMLElement} panel */
export async function drawMemory(panel) {
  const box = keptBox("memory", (await get("memory")).text, "Memory");
  const editor = box.element;
  const saved = h("span", { class: "soft", role: "status" }, editor.value !== box.seen && "Not saved yet.");
  editor.addEventListener("input", () => fill(saved));
  async function save() {
    const typed = editor.value;
    const { text } = await send("memory", { text: typed, replaces: box.seen });
    box.saved(typed, text);
    fill(saved, text === typed ? "Saved." : MERGED);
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
  const box = keptBox(path, text, "Instructions");
  const editor = box.element;
  const content = h("div", {}, h("p", { class: "soft" }, `Every chat of this project follows ${path}.`), editor);
  confirmWith(`Instructions for ${folderName(cwd)}`, content, "Save", async () => {
    const typed = editor.value;
    const now = await send("project", { cwd, text: typed, replaces: box.seen });
    box.saved(typed, now.text);
    if (now.text !== typed) setTimeout(toast, 0, MERGED); // Once the dialog has closed.
  });
  editor.focus();
}

// Files waiting to go with the next message: picked, dropped, pasted, or named in the workspace.

import { byId, fill, glyph, h, iconButton } from "./dom.js";

const MOST_BYTES = 23 * 2 ** 20; // What fits in a request as base64.

/** @type {Attachment[]} */
export const attachments = [];

export function drawAttachments() {
  const chips = attachments.map(({ name }, at) => {
    const remove = iconButton("close", `Remove ${name}`, () => {
      attachments.splice(at, 1);
      drawAttachments();
      byId("input").focus();
    });
    return h("li", { class: "chip" }, glyph("page"), h("span", {}, name), remove);
  });
  fill(byId("files"), ...chips);
}

/** @param {FileNode} file */
export function attachFromWorkspace({ name, path }) {
  attachments.push({ name, path });
  drawAttachments();
}

/** @param {File} file @returns {Promise<string>} */
export const asBase64 = (file) =>
  new Promise((resolve, reject) => {
    if (file.size > MOST_BYTES) return reject(new Error(`${file.name} is over 23 MiB. Attach a part of it.`));
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });

/** @param {FileList | null | undefined} files */
function attach(files) {
  for (const file of files ?? []) {
    asBase64(file).then((data) => {
      attachments.push({ name: file.name, mediaType: file.type, data });
      drawAttachments();
    });
  }
}

export function mountAttachments() {
  const picker = byId("picker");
  byId("attach").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    attach(picker.files);
    picker.value = "";
  });
  // A spreadsheet puts a picture of the cells on the clipboard beside their text.
  byId("input").addEventListener(
    "paste",
    ({ clipboardData }) => clipboardData?.getData("text/plain") || attach(clipboardData?.files),
  );
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") attach(event.dataTransfer.files);
    });
  }
}

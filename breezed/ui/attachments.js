// The files of a draft: picked, dropped, pasted, or named in the chat's folder.

import { send } from "./api.js";
import { byId, glyph, h, iconButton, isOwnFile } from "./dom.js";
import { draftOf, update } from "./draft.js";
import { newFileId, storeFile } from "./filestore.js";
import { state } from "./state.js";

/** @import { Draft, DraftFile } from "./draft.js" */

const MOST_BYTES = 50 * 2 ** 20;

/** A message must not go without a file that is still being read, or that turns out unreadable.
 * @param {Draft} draft */
export async function allRead(draft) {
  while (draft.files.some(({ reading }) => reading)) await Promise.all(draft.files.map(({ reading }) => reading));
  const lost = draft.files.find(({ data }) => data === undefined);
  if (lost) throw new Error(`The browser did not keep ${lost.name}. Remove it, and attach it again.`);
  return draft.files;
}

/** @param {{ name: string, mediaType?: string }} file @param {string} [source] */
export const thumbnail = ({ name, mediaType }, source) =>
  source && /^image\/(?!tiff|heic)/.test(mediaType ?? "")
    ? h("img", { src: source, alt: "", title: name })
    : glyph("page");

/** @param {Draft} draft @param {DraftFile} file */
const remove = (draft, file) => update(draft, { files: draft.files.filter((other) => other !== file) });

/** What `fileChips` shows, without the data. @param {Draft} draft */
export const fileStates = ({ files }) => files.map(({ id, reading }) => [id, Boolean(reading)]);

/** @param {Draft} draft @param {HTMLElement} box takes the focus of a chip that is removed */
export const fileChips = (draft, box) =>
  draft.files.map((file) => {
    if (file.reading) return h("li", { class: "chip" }, h("span", {}, `Reading ${file.name}…`));
    const isLost = file.data === undefined;
    return h(
      "li",
      { class: isLost ? "chip warn" : "chip" },
      thumbnail(file, isLost ? undefined : `data:${file.mediaType};base64,${file.data}`),
      h("span", {}, isLost ? `Attach again: ${file.name}` : file.name),
      iconButton("close", `Remove ${file.name}`, () => [remove(draft, file), box.focus()]),
    );
  });

/** The daemon reads it at once, so that a file it cannot use is refused now.
 * @param {string} name @param {() => Promise<Attachment>} load */
function add(name, load, draft = draftOf()) {
  const cwd = state.cwd;
  /** @type {DraftFile} */
  const file = { id: newFileId(), name };
  async function read() {
    try {
      const attachment = await load();
      const taken = await send("chat/attachment", { attachment, cwd: attachment.path && cwd });
      Object.assign(file, { data: attachment.data }, taken);
      await storeFile(file.id, file.data);
    } catch (error) {
      remove(draft, file);
      throw error;
    } finally {
      file.reading = undefined;
      update(draft);
    }
  }
  file.reading = read();
  update(draft, { files: [...draft.files, file] });
  return file.reading;
}

/** Its path is its name, so that two of one name are told apart. @param {string} path */
export const attachFromFolder = (path, draft = draftOf()) => add(path, async () => ({ name: path, path }), draft);

/** The files of a message that is being written again. @param {Message} message */
export function attachAgain(message) {
  for (const { name, mediaType, file = "" } of message.attachments ?? [])
    add(name, async () => {
      const original = isOwnFile(file) ? await fetch(file) : undefined;
      if (!original?.ok) throw new Error(`The original of ${name} was not kept. Attach it again.`);
      return { name, mediaType, data: await asBase64(new File([await original.blob()], name)) };
    });
}

/** @param {File} file @returns {Promise<string>} */
export const asBase64 = (file) =>
  new Promise((resolve, reject) => {
    if (file.size > MOST_BYTES) return reject(new Error(`${file.name} is over 50 MiB. Attach a part of it.`));
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });

/** @param {Iterable<File> | null | undefined} files */
export function attach(files, draft = draftOf()) {
  for (const file of files ?? [])
    add(file.name, async () => ({ name: file.name, mediaType: file.type, data: await asBase64(file) }), draft);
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

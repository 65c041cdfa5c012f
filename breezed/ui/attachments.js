// Files waiting to go with the next message: picked, dropped, pasted, or named in the chat's folder.

import { send } from "./api.js";
import { byId, fill, glyph, h, iconButton, isOwnFile } from "./dom.js";
import { state } from "./state.js";

const MOST_BYTES = 50 * 2 ** 20;

/** @type {Attachment[]} */
export const attachments = [];
/** @type {Map<Promise<unknown>, string>} The files that are being read, with their names. */
const reading = new Map();

/** @type {Map<string, Attachment[]>} What waits in the drafts of other chats. */
const setAside = new Map();

/** Files stay with the chat that they were picked for. @param {string} from @param {string} to */
export function swapAttachments(from, to) {
  setAside.set(from, attachments.splice(0, Infinity, ...(setAside.get(to) ?? [])));
  setAside.delete(to);
  drawAttachments();
}

/** A message must not go without a file that is still being read, or that turns out unreadable. */
export const allRead = () => Promise.all(reading.keys());

/** @param {{ name: string, mediaType?: string }} file @param {string} [source] */
export const thumbnail = ({ name, mediaType }, source) =>
  source && /^image\/(?!tiff|heic)/.test(mediaType ?? "")
    ? h("img", { src: source, alt: "", title: name })
    : glyph("page");

export function drawAttachments() {
  const chips = attachments.map((file, at) => {
    const remove = iconButton("close", `Remove ${file.name}`, () => {
      attachments.splice(at, 1);
      drawAttachments();
      byId("input").focus();
    });
    const picture = thumbnail(file, `data:${file.mediaType};base64,${file.data}`);
    return h("li", { class: "chip" }, picture, h("span", {}, file.name), remove);
  });
  const waiting = [...reading.values()].map((name) => h("li", { class: "chip" }, h("span", {}, `Reading ${name}…`)));
  fill(byId("files"), ...chips, ...waiting);
}

/** The daemon reads it at once, so that a file it cannot use is refused now.
 * @param {string} name @param {() => Promise<Attachment>} load */
async function add(name, load) {
  const work = load().then(async (attachment) => {
    const cwd = attachment.path && state.cwd;
    attachments.push({ data: attachment.data, ...(await send("chat/attachment", { attachment, cwd })) });
  });
  reading.set(work, name);
  drawAttachments();
  try {
    await work;
  } finally {
    reading.delete(work);
    drawAttachments();
  }
}

/** Its path is its name, so that two of one name are told apart. @param {string} path */
export const attachFromFolder = (path) => add(path, async () => ({ name: path, path }));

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

/** @param {FileList | null | undefined} files */
function attach(files) {
  for (const file of files ?? [])
    add(file.name, async () => ({ name: file.name, mediaType: file.type, data: await asBase64(file) }));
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

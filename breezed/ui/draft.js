// A message before it is sent: its text, files, project and choices. They are kept, moved and sent together.

import { forgetFile, storedFile } from "./filestore.js";
import { changed, state } from "./state.js";

/** A file has its `data` once it is read. With neither that nor `reading`, it did not survive a reload.
 * @typedef {Attachment & { id: string, reading?: Promise<unknown> }} DraftFile */
/**
 * @typedef {object} Draft
 * @property {string} key the id of its chat, which is empty for a new one
 * @property {string} text
 * @property {DraftFile[]} files
 * @property {string} [sending] text that has left the box, and that the daemon has not taken yet
 * @property {string} [project] the folder of a new chat, if it is not the usual one
 * @property {string} [mode]
 * @property {Scope} [scope]
 * @property {{ cardId: string, steps?: string[], wish?: string }} [plan] what the user has changed in a plan's card
 * @property {string} [links] of a text to check: more sources
 * @property {string} [name] of a text to check: the file that it came from
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();

/** @param {...(string | undefined)} texts */
export const joined = (...texts) => texts.filter(Boolean).join("\n\n");

/** Each chat has its own draft in each tab. */
export function draftOf(key = state.sessionId) {
  const draft = drafts.get(key) ?? restored(key);
  drafts.set(key, draft);
  return draft;
}

/** @param {string} key @returns {Draft} */
function restored(key) {
  /** @type {Draft} */
  const { sending, ...draft } = { text: "", files: [], ...JSON.parse(sessionStorage.getItem(`draft:${key}`) ?? "{}") };
  for (const file of draft.files)
    file.reading = storedFile(file.id).then((data) => {
      Object.assign(file, { data, reading: undefined });
      changed("draft");
    });
  return { ...draft, key, text: joined(sending, draft.text) };
}

/** @param {Draft} draft @param {Partial<Draft>} [changes] */
export function update(draft, changes) {
  const before = draft.files;
  Object.assign(draft, changes);
  for (const file of before) if (!draft.files.includes(file)) forgetFile(file.id);
  changed("draft");
  const files = draft.files.map(({ id, name, mediaType }) => ({ id, name, mediaType }));
  try {
    sessionStorage.setItem(`draft:${draft.key}`, JSON.stringify({ ...draft, files }));
  } catch {
    // Not thrown, so that it can still be sent.
    Promise.reject(new Error("This draft is too large for the browser to keep. Do not reload before you send it."));
  }
}

/** @param {Draft} draft */
export const isEmpty = ({ text, files }) => !(text.trim() || files.length);

/** Make a draft part of another chat's, as when its own chat is gone. @param {string} from @param {string} to */
export function moveDraft(from, to) {
  const [moved, there] = [draftOf(from), draftOf(to)];
  drafts.delete(from);
  sessionStorage.removeItem(`draft:${from}`);
  drafts.set(to, moved); // The same object, since files may still be on their way into it.
  update(moved, { key: to, text: joined(moved.text, there.text), files: [...moved.files, ...there.files] });
}

/** @param {string} key */
export function discardDraft(key) {
  for (const { id } of draftOf(key).files) forgetFile(id);
  drafts.delete(key);
  sessionStorage.removeItem(`draft:${key}`);
}

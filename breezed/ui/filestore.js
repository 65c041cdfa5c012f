// The files of drafts, kept in the browser so that they survive a reload. They are too large for sessionStorage.

const KEPT_MS = 3 * 86_400_000; // A tab that is closed cannot clear up after itself.

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("drafts");
opening.onupgradeneeded = () => opening.result.createObjectStore("files");
const database = settled(opening);

/** A browser may refuse to store anything. The file is then missed after a reload, and its chip says so.
 * @template T @param {(store: IDBObjectStore) => IDBRequest<T>} action */
const withStore = (action) =>
  database.then((db) => settled(action(db.transaction("files", "readwrite").objectStore("files")))).catch(() => {});

/** Ids sort by their age. */
export const newFileId = () => `${Date.now()}-${Math.random()}`;

/** @param {string} id @param {string | undefined} data */
export const storeFile = (id, data) => withStore((store) => store.put(data, id));

/** @param {string} id @returns {Promise<string | undefined>} */
export const storedFile = (id) => withStore((store) => store.get(id));

/** @param {string | IDBKeyRange} id */
export const forgetFile = (id) => withStore((store) => store.delete(id));

forgetFile(IDBKeyRange.upperBound(String(Date.now() - KEPT_MS)));

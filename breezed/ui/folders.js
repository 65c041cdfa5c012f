// Choosing a folder on the daemon's machine.

import { get } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, fill, h } from "./dom.js";

/** @param {HTMLElement} body @param {string} start @param {(path: string) => Promise<unknown>} choose */
export async function browseFolders(body, start, choose) {
  const { path, parent, entries } = await get("workspace/browse", { path: start }).catch(() =>
    get("workspace/browse", { path: "/" }),
  );
  const typed = h("input", { value: path, "aria-label": "Folder", required: true });
  const submit = () => {
    return choose(typed.value);
  };
  const use = h("button", { class: "primary" }, "Use this folder");
  const folders = [...(parent ? [{ name: "..", path: parent }] : []), ...entries];
  const rows = folders.map(({ name, path }) => button(`${name}/`, () => browseFolders(body, path, choose), "quiet"));
  fill(body, h("form", { class: "setting", submit }, typed, use), h("div", { class: "tree" }, ...rows));
  use.focus();
}

/** The dialog stays open, and says why, if `choose` fails. @param {string} title @param {(path: string) => Promise<unknown>} choose */
export function pickFolder(title, choose) {
  const body = h("div");
  const element = dialog(title, [body]);
  return browseFolders(body, "~", (path) => choose(path).then(() => element.close()));
}

/** @param {string} path */
export const folderName = (path) => path.split("/").findLast(Boolean) ?? "/";

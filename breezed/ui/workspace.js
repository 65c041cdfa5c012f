// The workspace dialog: its tree, a preview, and choosing another folder.

import { get, send } from "./api.js";
import { attachFromFolder } from "./attachments.js";
import { dialog } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { browseFolders } from "./folders.js";
import { open } from "./session.js";
import { state } from "./state.js";

/** @type {Record<string, string>} */
const NO_PREVIEW = { "too-large": "This file is too large to preview.", unsupported: "This is not a text file." };

export async function openWorkspace() {
  const body = h("div", {}, "Reading the folder…");
  const element = dialog("Workspace", [body], true);

  /** A chat keeps its folder, so another folder means a new chat. @param {string} path */
  async function moveTo(path) {
    await send("workspace/root", { path });
    await open("", true, "");
    await showTree();
  }

  async function showTree() {
    const { root, nodes, diagnostics } = await get("workspace/tree", { cwd: state.cwd });
    const preview = h(
      "div",
      { tabindex: 0, role: "group", "aria-label": "Preview" },
      h("p", { class: "soft" }, "Choose a file to see it, or to attach it."),
    );
    /** @param {FileNode} file */
    const show = async (file) => {
      const { status, content } = await get("workspace/file", { path: file.path, cwd: state.cwd });
      const attach = button("Attach", () => attachFromFolder(file.path).then(() => element.close()), "primary");
      fill(
        preview,
        h("div", { class: "setting" }, h("strong", {}, file.name), attach),
        status === "ok" ? h("pre", {}, content) : h("p", {}, NO_PREVIEW[status]),
      );
    };
    /** @type {(node: FileNode) => HTMLElement} */
    const branch = (node) =>
      node.children
        ? h("details", {}, h("summary", {}, node.name), h("div", {}, ...node.children.map(branch)))
        : button(node.name, () => show(node), "quiet");
    fill(
      body,
      h(
        "div",
        { class: "setting" },
        h("span", {}, root),
        button("Change folder", () => browseFolders(body, root, moveTo)),
      ),
      diagnostics.length > 0 && h("p", { class: "note" }, diagnostics.join(" ")),
      h(
        "div",
        { class: "split" },
        h("div", { class: "tree" }, ...nodes.map(branch), !nodes.length && "This folder is empty."),
        preview,
      ),
    );
  }

  await showTree();
}

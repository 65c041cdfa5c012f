// The workspace dialog: its tree, a preview, and choosing another folder.

import { get, send } from "./api.js";
import { attachFromWorkspace } from "./attachments.js";
import { dialog } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { browseFolders } from "./folders.js";

/** @type {Record<string, string>} */
const NO_PREVIEW = { "too-large": "This file is too large to preview.", unsupported: "This is not a text file." };

export async function openWorkspace() {
  const body = h("div", {}, "Reading the folder…");
  const element = dialog("Workspace", [body], true);

  async function showTree() {
    const { root, nodes, diagnostics } = await get("workspace/tree");
    const preview = h(
      "div",
      { tabindex: 0, role: "group", "aria-label": "Preview" },
      h("p", { class: "soft" }, "Choose a file to see it, or to attach it."),
    );
    /** @param {FileNode} file */
    const show = async (file) => {
      const { status, content } = await get("workspace/file", { path: file.path });
      const attach = button("Attach", () => [attachFromWorkspace(file), element.close()], "primary");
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
        button("Change folder", () =>
          browseFolders(body, root, (path) => send("workspace/root", { path }).then(showTree)),
        ),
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

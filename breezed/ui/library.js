// The library's tab in the settings: its folders, how far reading has come, and what failed.

import { get, send } from "./api.js";
import { button, h, iconButton, Slot } from "./dom.js";
import { pickFolder } from "./folders.js";
import { changed } from "./state.js";

const POLL_MS = 700;
const FAILURES_SHOWN = 200;

/** @param {number} n */
const files = (n) => `${n.toLocaleString()} ${n === 1 ? "file" : "files"}`;

/** It keeps itself current for as long as it is in the page. */
export function libraryPanel() {
  const [list, progress, failures] = [new Slot(), new Slot(), new Slot()];
  /** @param {string} path @param {"POST" | "DELETE"} method */
  const change = async (path, method) => {
    draw(await send("library", { path }, method));
    changed("setup");
  };
  /** @param {string} path */
  const row = (path) =>
    h(
      "div",
      { class: "setting" },
      h("span", {}, path),
      iconButton("close", `Remove ${path}`, () => change(path, "DELETE")),
    );

  /** @param {LibraryStatus} status */
  function draw({ folders, files: read, pending, pendingScans, pendingMeaning = 0, notices = [], failed }) {
    list.show(folders, () => folders.map(row));
    progress.show([folders, read, pending, pendingMeaning, notices], () => [
      pending > 0 && h("progress", { value: read, max: read + pending, "aria-label": "Files read" }),
      folders.length > 0 &&
        h("p", { role: "status" }, `${files(read)} read`, pending ? `, ${pending.toLocaleString()} to go.` : "."),
      Boolean(pendingScans) &&
        h("p", {}, "Scans and photos come last, and take a second or two for each page with text."),
      !pending &&
        pendingMeaning > 0 &&
        h("progress", { value: read - pendingMeaning, max: read, "aria-label": "Files read for their meaning" }),
      pendingMeaning > 0 &&
        h("p", {}, `Reading for meaning: ${files(pendingMeaning)} to go. Meanwhile they are found by their words.`),
      ...notices.map((text) => h("p", { class: "soft" }, text)),
    ]);
    const shown = failed.slice(0, FAILURES_SHOWN);
    /** @param {string} heading @param {Api.FailedFile[]} own */
    const listed = (heading, own) => [
      own.length > 0 && h("h3", {}, heading),
      ...own.map(({ path, error }) => h("div", { class: "setting" }, h("span", {}, path, h("small", {}, error)))),
    ];
    failures.show(failed, () => [
      ...listed(
        "Read late",
        shown.filter(({ isLate }) => isLate),
      ),
      ...listed(
        "Not read",
        shown.filter(({ isLate }) => !isLate),
      ),
      failed.length > shown.length && h("p", { class: "soft" }, "There are more: `breezed library status` lists them."),
    ]);
  }

  async function poll() {
    if (!list.element.isConnected) return;
    draw(await get("library"));
    setTimeout(poll, POLL_MS);
  }
  setTimeout(poll);
  return [
    h("p", { class: "soft" }, "Answers may draw on the files in these folders. They are read on this machine."),
    list.element,
    h(
      "p",
      {},
      button("Add a folder", () => pickFolder("Add a folder", (path) => change(path, "POST"))),
    ),
    progress.element,
    failures.element,
  ];
}

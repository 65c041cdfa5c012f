// A dialog's text box, whose text outlives Esc and a reload. Saving it or pressing Cancel ends that.

import { h } from "./dom.js";

/** @param {string} name what is edited @param {string} current its text now @param {string} label */
export function keptBox(name, current, label) {
  const key = `unsaved:${name}`;
  /** @type {{ seen: string, typed: string }} */
  const { seen, typed } = JSON.parse(sessionStorage.getItem(key) ?? "null") ?? { seen: current, typed: current };
  function keep() {
    if (element.value === box.seen) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify({ seen: box.seen, typed: element.value }));
  }
  /** @type {HTMLTextAreaElement} */
  const element = h("textarea", { class: "notes", rows: 8, "aria-label": label, input: keep });
  element.value = typed;
  element.addEventListener("discard", () => sessionStorage.removeItem(key));
  const box = {
    element,
    /** The text that the edit began from. */
    seen,
    /** Whatever was typed since `sent` stays unsaved. @param {string} sent @param {string} stored */
    saved(sent, stored = sent) {
      if (element.value === sent) [element.value, box.seen] = [stored, stored];
      else box.seen = sent;
      keep();
    },
  };
  return box;
}

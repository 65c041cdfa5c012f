// Dialogs, menus and toasts.

import { button, byId, h, iconButton, place } from "./dom.js";

const [TOAST_MS, READING_MS] = [2000, 70]; // At the least, and for each character.
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  if (dialog) {
    dialog.querySelector(".note.error")?.remove();
    const note = h("p", { class: "note error", role: "alert" }, text);
    dialog.querySelector("header")?.after(note);
    return note.scrollIntoView({ block: "nearest" });
  }
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => Object.assign(byId("toast"), { hidden: true }), TOAST_MS + READING_MS * text.length);
}

/** @param {string} title @param {Child[]} children */
export function dialog(title, children, wide = false) {
  const head = h(
    "header",
    {},
    h("h2", {}, title),
    iconButton("close", "Close", () => element.close()),
  );
  /** @type {HTMLDialogElement} */
  const element = h(
    "dialog",
    { "aria-label": title, class: wide && "wide", close: () => element.remove() },
    head,
    ...children,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/** A dialog with one action. It stays open, and says why, if the action fails.
 * @param {string} title @param {HTMLElement} content @param {string} label @param {() => Promise<unknown>} action */
export function confirmWith(title, content, label, action, style = "primary") {
  const cancel = () => {
    element.querySelector("textarea")?.dispatchEvent(new Event("discard")); // See unsaved.js.
    element.close();
  };
  const buttons = h("div", { class: "row end" }, button("Cancel", cancel), h("button", { class: style }, label));
  const submit = async () => {
    await action();
    element.close();
  };
  const element = dialog(title, [h("form", { submit }, content, buttons)]);
  content.focus();
}

/** @param {HTMLElement} anchor @param {HTMLElement[]} items */
export function menu(anchor, items) {
  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const at = items.indexOf(/** @type {HTMLElement} */ (event.target));
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    items.at(to % items.length)?.focus();
  }
  /** @type {HTMLElement} */
  const element = h("div", { popover: true, click: () => element.hidePopover(), keydown }, ...items);
  // Before an item acts, since a dialog gives the focus back to where it was, and the menu is gone by then.
  element.addEventListener("click", () => anchor.focus(), { capture: true });
  element.addEventListener("toggle", () => element.matches(":popover-open") || element.remove());
  anchor.after(element);
  element.showPopover();
  place(element, anchor);
  items[0].focus();
}

/** @param {string} text */
export async function copy(text) {
  await navigator.clipboard.writeText(text);
  toast("Copied.");
}

// Building elements. Text only ever becomes a text node here.

const GLYPHS = {
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  menu: "M4 7h16M4 12h16M4 17h10",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M8 8h8v8H8zM10 10h4v4h-4zM12 11v2",
  settings: "M4 8h9M17 8h3M4 16h3M11 16h9M15 5.5v5M9 13.5v5",
  folder: "M3.5 6h6l2 2.5h9V19h-17z",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19z",
  again: "M19.5 12a7.5 7.5 0 1 1-2.5-5.6L19.5 9M19.5 4v5h-5",
  fork: "M7 4v16M17 4v3c0 5-10 3-10 8",
  left: "M14 6l-6 6 6 6",
  right: "M10 6l6 6-6 6",
  up: "M6 14l6-6 6 6",
  more: "M5 12h1M11.5 12h1M18 12h1",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5L20 20",
  page: "M6 3.5h8l4 4v13H6zM9.5 12h5M9.5 16h5",
  desk: "M3.5 5h17v14h-17zM12 5v14M6.5 9.5h2.5M6.5 13h2.5M14.5 12l1.5 1.5 2.2-3",
  table: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14",
  check: "M5 12.5l4.5 4.5L19 7.5",
  eye: "M2.5 12s3.5-6.5 9.5-6.5 9.5 6.5 9.5 6.5-3.5 6.5-9.5 6.5S2.5 12 2.5 12zM14.5 12a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0",
  ban: "M20 12a8 8 0 1 1-16 0 8 8 0 0 1 16 0M6.4 6.4l11.2 11.2",
  lock: "M5.5 11h13v9h-13zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  cloud: "M7 18.5a4.3 4.3 0 0 1-.5-8.5 5.7 5.7 0 0 1 11 0 4.3 4.3 0 0 1-.5 8.5z",
};

/** @typedef {keyof typeof GLYPHS} Glyph */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | Listener>} attributes a function listens for that event
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, /click|submit/.test(name) ? once(value) : value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/** A second click does nothing until the first one's work is over. @param {(event: Event) => unknown} action */
function once(action) {
  let isBusy = false;
  /** @param {Event} event */
  return async (event) => {
    if (event.type === "submit") event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    if (event.target instanceof Element) event.target.closest("dialog")?.querySelector(".note.error[role]")?.remove();
    try {
      await action(event);
    } finally {
      isBusy = false;
    }
  };
}

/** The first click of two may take its button away, and leave another under the pointer. That one is not meant.
 * Only the arrows between versions are there to be clicked in a row. */
export function guardDoubleClicks() {
  /** @type {Element | null} */
  let first = null;
  /** @param {MouseEvent} event */
  const guard = (event) => {
    const control = event.target instanceof Element ? event.target.closest("button, a") : null;
    if (event.detail < 2) first = control;
    else if (control && control !== first && !(control.closest(".versions") && first?.closest(".versions"))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener("click", guard, { capture: true });
}

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {Glyph} name */
export function glyph(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "glyph");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", GLYPHS[name]);
  return svg;
}

/** @param {string} label @param {Listener} click @param {string} [style] */
export const button = (label, click, style) => h("button", { type: "button", class: style, click }, label);

/** @param {Glyph} name @param {string} label @param {Listener} click */
export const iconButton = (name, label, click, disabled = false) =>
  h("button", { type: "button", class: "icon", "aria-label": label, title: label, click, disabled }, glyph(name));

/** A link for an http(s) address, and plain text for anything else. @param {string} url @param {Child[]} children */
export const link = (url, ...children) =>
  isWeb(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, ...children) : h("span", {}, ...children);

/** @param {string} url */
export const isWeb = (url) => /^https?:\/\//i.test(url) && URL.canParse(url);

/** Whether it is the daemon's route to a file or a chat. An imported chat may hold anything. @param {string} [route] */
export const isOwnFile = (route) => /^\/(api\/\w+\/file\?\w+=[\w%.~-]+|s\/[\w-]+)$/.test(route ?? "");

/** @param {string} url */
export const hostOf = (url) => (isWeb(url) ? new URL(url).hostname.replace(/^www\./, "") : "");

/** Put a floating element beside another, inside the window. @param {HTMLElement} floating @param {Element} anchor */
export function place(floating, anchor, preferAbove = false) {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = floating;
  const above = preferAbove ? top > height + 12 : bottom + height + 12 > innerHeight;
  floating.style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`;
  floating.style.top = `${Math.max(8, above ? top - height - 6 : bottom + 6)}px`;
}

/** Rebuilds an element only when what it shows has changed, so that focus and selection stay. */
export class Slot {
  element = h("div");
  #shown = "";

  /** @param {unknown} data @param {() => Child[]} build */
  show(data, build) {
    const key = JSON.stringify(data) ?? "";
    if (key !== this.#shown) fill(this.element, ...build());
    this.#shown = key;
  }
}

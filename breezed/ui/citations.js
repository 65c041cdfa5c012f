// Source cards, and the passage that a chip or a card shows on hover or focus.

import { byId, fill, h, hostOf, isOwnFile, isWeb, place } from "./dom.js";

/** @param {Source[]} sources */
export function cards(sources) {
  return h("div", { class: "cards", role: "group", "aria-label": "Sources" }, ...sources.map(card));
}

/** @param {Source} source */
function card({ n, title, url, passages, date, extent, file }) {
  const about = {
    class: "card",
    "data-title": title,
    "data-quote": passages.join("\n…\n").slice(0, 700),
    "data-verdict": "",
  };
  const origin = [hostOf(url) || "On this machine", date].filter(Boolean).join(" · ");
  const content = [
    h("span", {}, title),
    h("small", {}, h("b", {}, String(n)), origin),
    extent && h("small", { class: "extent" }, `Read ${extent}`),
  ];
  const href = isWeb(url) ? url : isOwnFile(file) && file;
  if (!href) return h("button", { ...about, type: "button" }, ...content);
  return h("a", { ...about, href, target: "_blank", rel: "noreferrer" }, ...content);
}

/** @param {Found} found */
export const verdicts = ({ citations, doubts = [] }) => [...citations, ...doubts];

/** @param {Found} found */
export function tally(found) {
  const citations = verdicts(found);
  const missing = citations.filter((citation) => citation.verdict !== "supported").length;
  if (!citations.length) return "Nothing in this answer was matched to a source.";
  const counted = `${citations.length - missing} of ${citations.length} ${citations.length > 1 ? "citations" : "citation"}`;
  return `${counted} found in the sources. This compares wording, and does not prove truth.`;
}

export function watchCitations() {
  const tip = byId("passage");
  /** @type {HTMLElement | null} */
  let owner = null;
  /** @param {EventTarget | null} target */
  const show = (target) => {
    if (target instanceof Node && tip.contains(target)) return;
    owner?.removeAttribute("aria-describedby");
    owner = target instanceof Element ? target.closest(".cite, .card") : null;
    tip.hidden = !owner;
    if (!owner) return;
    const { title, quote, verdict } = owner.dataset;
    const doubted = owner.matches(".unsupported");
    const note =
      verdict &&
      h("small", { class: doubted && "failed" }, doubted ? `${verdict}. Above is the closest passage.` : `${verdict}.`);
    fill(tip, h("strong", {}, title), quote && h("blockquote", {}, quote), note);
    owner.setAttribute("aria-describedby", tip.id);
    place(tip, owner);
  };
  for (const type of ["mouseover", "focusin"]) document.addEventListener(type, (event) => show(event.target));
  /** @param {KeyboardEvent} event */
  const dismiss = (event) => {
    if (event.key !== "Escape" || !owner) return;
    event.preventDefault();
    show(null);
  };
  document.addEventListener("keydown", dismiss, { capture: true });
  byId("scroller").addEventListener("scroll", () => owner && place(tip, owner));
}

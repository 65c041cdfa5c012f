// Source cards, and what a chip or a card shows on hover, focus or touch: the claim beside the source's words.

import { byId, fill, h, hostOf, iconButton, isOwnFile, isWeb, place } from "./dom.js";
import { neverUse } from "./scope.js";
import { isRemote } from "./state.js";

const CARD_CHARS = 3000;
const LINGER_MS = 300; // Time for the pointer to cross the gap between a chip and its popup.

/** A passage without the marks of its headings, and without one that only repeats the title.
 * @param {string} passage @param {string} [title] */
export const readable = (passage, title) =>
  passage.replace(/^#{1,6} (.*)(\n*)/gm, (_, heading, end) => (heading === title ? "" : heading + end)).trim() ||
  passage;

/** @param {Source[]} sources */
export function cards(sources) {
  return h("div", { class: "cards", role: "group", "aria-label": "Sources" }, ...sources.map(card));
}

/** @param {Source} source */
function card({ n, title, url, passages, date, extent, file, recognised, undated }) {
  const about = { class: "card", "data-title": title, "data-quote": passages.join("\n…\n").slice(0, CARD_CHARS) };
  const origin = [hostOf(url) || "On this machine", undated ? "no date" : date].filter(Boolean).join(" · ");
  const content = [
    h("span", {}, title),
    h("small", {}, h("b", {}, String(n)), origin),
    extent && h("small", { class: "extent" }, `Read ${extent}`),
    recognised && h("small", { class: "extent" }, "Recognised text"),
  ];
  const href = isWeb(url) ? url : isOwnFile(file) && file;
  if (!href) return h("button", { ...about, type: "button" }, ...content);
  const anchor = h("a", { ...about, href, target: "_blank", rel: "noreferrer" }, ...content);
  if (!isWeb(url) || isRemote) return anchor;
  const ban = iconButton("ban", `Never use this site: ${hostOf(url)}`, () => neverUse(hostOf(url)));
  return h("div", { class: "bannable" }, anchor, ban);
}

/** Then a sentence that is found in its source must not look like an all-clear. @param {Found} [found] */
export const isDoubted = (found) => Boolean(found?.finding && found.finding.status !== "answered");

/** The line that says how the question stands. @param {Found} found */
export const standing = ({ finding }) =>
  finding?.line && h("p", { class: `standing ${finding.status}`, role: "status" }, finding.line);

/** The short answer in its sentence, or the closest passage. These come before the model's words. @param {Found} found */
export function leadingQuote({ sources, quote, finding }) {
  const source = sources.find(({ n }) => n === quote?.n);
  if (!quote || !source) return undefined;
  const name = [...new Set([source.title, quote.locator, source.date].filter(Boolean))].join(", ");
  const href = isWeb(source.url) ? source.url : isOwnFile(source.file) && source.file;
  return h(
    "figure",
    { class: finding?.answer ? "lead sure" : "lead" },
    finding?.answer && h("p", { class: "short", dir: "auto" }, finding.answer),
    h("blockquote", { dir: "auto" }, ...marked(quote.text, finding?.answer)),
    h(
      "figcaption",
      {},
      `${finding?.answer ? "From" : "The closest passage, from"} source ${quote.n}: `,
      href ? h("a", { href, target: "_blank", rel: "noreferrer" }, name) : name,
    ),
  );
}

/** @param {Found} found */
export const verdicts = ({ citations, doubts = [] }) => [...citations, ...doubts];

/** @param {Citation} citation */
function trouble({ verdict, reason }) {
  if (verdict === "supported") return "";
  if (verdict === "unknown-source") return "with no such source";
  return reason === "contradicted" ? "contradicted" : reason === "unchecked" ? "not checked" : "not found";
}

/** What a copy must keep of the check, a line each. @param {Found} found */
export const remarks = (found) =>
  verdicts(found).flatMap((citation) => {
    const { n, claim, differs, disputed = [] } = citation;
    const difference = differs?.source && differs.claim ? ` The source has “${differs.source}”.` : "";
    const own = trouble(citation) ? [`[${n}] ${trouble(citation)}: ${claim}${difference}`] : [];
    if (own.length && citation.suggestion) own.push(`Suggested: ${citation.suggestion}`);
    return [...own, ...disputed.map((other) => `Sources disagree on: ${claim} [${other.n}] has: ${other.quote}`)];
  });

/** Whether the verify model has judged all that it can. @param {Found} found */
export function isVerified(found) {
  const judged = verdicts(found).filter(({ by, differs }) => by && (by === "model" || !differs));
  return judged.length > 0 && judged.every(({ by }) => by === "model");
}

/** @param {Found} found */
export function tally(found) {
  const citations = verdicts(found);
  if (!citations.length) return "Nothing in this answer was matched to a source.";
  const kinds = Map.groupBy(citations, trouble);
  const counted = `${kinds.get("")?.length ?? 0} of ${citations.length} ${citations.length > 1 ? "citations" : "citation"}`;
  const others = [...kinds].filter(([kind]) => kind).map(([kind, own]) => `, ${own.length} ${kind}`);
  const disputed = citations.some((citation) => citation.disputed) ? " Some sources disagree." : "";
  const judged = isVerified(found) ? " A language model has judged them." : "";
  const caveat = isDoubted(found)
    ? "That does not make this the answer to your question."
    : "A source can still be wrong.";
  return `${counted} found in the sources${others.join("")}.${disputed}${judged} ${caveat}`;
}

/** The text, with the first place that has these words marked. @param {string} text @param {string} [words] */
export function marked(text, words) {
  const escaped = words?.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const found = escaped && new RegExp(`(?<![\\d])${escaped}(?![\\d])`, "i").exec(text);
  if (!found) return [text];
  return [text.slice(0, found.index), h("mark", {}, found[0]), text.slice(found.index + found[0].length)];
}

/** @param {string} label @param {string} text @param {string} [words] */
const quoted = (label, text, words) => [h("small", {}, label), h("blockquote", {}, ...marked(text, words))];

/** A few rows of a source's table, with the cells that decided marked. @param {Api.QuotedTable} table
 * @param {boolean} agrees */
export function cells({ header, rows, marked: places, caption }, agrees) {
  /** @param {string[]} row @param {number} line */
  const drawn = (row, line) =>
    row.map((text, at) => {
      const isMarked = places.some((place) => place[0] === line && place[1] === at);
      return h("td", {}, isMarked ? h("mark", {}, text || "–") : text);
    });
  const table = h(
    "table",
    { class: agrees ? "agrees" : undefined },
    caption && h("caption", {}, caption),
    header.some(Boolean) && h("tr", {}, ...header.map((name) => h(name ? "th" : "td", {}, name))),
    ...rows.map((row, line) => h("tr", {}, ...drawn(row, line))),
  );
  return h("div", { class: "cells" }, table);
}

/** @type {Record<string, string>} */
export const JUDGES = { wording: "by its wording", entailment: "by the checking model", model: "by the verify model" };

/** @param {HTMLElement} owner a chip or a card */
function explanation(owner) {
  const { title, verdict, why } = owner.dataset;
  const quote = readable(owner.dataset.quote ?? "", title);
  /** @type {Citation | undefined} */
  const citation = why && JSON.parse(why);
  const isInDoubt = Boolean(citation && (citation.verdict !== "supported" || citation.disputed));
  const judge = citation?.by && citation.reason !== "unchecked" && JUDGES[citation.by];
  const own = citation?.differs?.source ?? citation?.disputed?.[0]?.differs?.claim;
  const heading = citation?.reason === "not-stated" ? "The closest that the source comes" : "The source";
  const href = owner.getAttribute("href");
  const words = quote ? (isInDoubt ? quoted(heading, quote, own) : [h("blockquote", {}, quote)]) : [];
  const agrees = citation?.verdict === "supported";
  const evidence = citation?.table ? [isInDoubt && h("small", {}, heading), cells(citation.table, agrees)] : words;
  return [
    h("strong", {}, title),
    verdict &&
      h("p", { class: `verdict ${owner.classList[1]}` }, [verdict, judge].filter(Boolean).join(", judged "), "."),
    ...(citation && isInDoubt ? quoted("The claim", citation.claim, citation.differs?.claim) : []),
    ...evidence,
    ...(citation?.suggestion ? quoted("Suggested", citation.suggestion) : []),
    ...(citation?.disputed ?? []).flatMap((other) =>
      quoted(`Sources disagree: source ${other.n} has`, other.quote, other.differs?.source),
    ),
    href && h("a", { href, target: "_blank", rel: "noreferrer", tabindex: -1 }, "Open the source"),
  ];
}

/** A chip's number alone would join the figure before it, and lose its verdict. @param {ClipboardEvent} event */
function copyWithVerdicts(event) {
  const selection = getSelection();
  const isTyping = document.activeElement?.matches("input, textarea") && selection?.isCollapsed;
  if (!selection?.rangeCount || isTyping) return;
  const copied = h("div", { class: "copied" }, selection.getRangeAt(0).cloneContents());
  const chips = copied.querySelectorAll(".cite");
  if (!chips.length) return;
  for (const chip of chips) {
    const isPlain = chip.matches(".pending, .unmarked");
    const label = isPlain ? chip.textContent : chip.getAttribute("aria-label")?.replace(/^Source /, "");
    chip.replaceWith(` [${label}]`);
  }
  for (const struck of copied.querySelectorAll(".correction del")) struck.replaceWith(`(not ${struck.textContent})`);
  document.body.append(copied);
  // biome-ignore lint/performance/useDomNodeTextContent: only the text as it is laid out has its line breaks
  event.clipboardData?.setData("text/plain", copied.innerText);
  event.preventDefault();
  copied.remove();
}

export function watchCitations() {
  document.addEventListener("copy", copyWithVerdicts);
  const tip = byId("passage");
  /** @type {HTMLElement | null} */
  let owner = null;
  let [isTouch, lingering] = [false, 0];
  /** @param {EventTarget | null} target */
  const show = (target) => {
    clearTimeout(lingering);
    if (target instanceof Node && tip.contains(target)) return;
    owner?.removeAttribute("aria-describedby");
    owner = target instanceof Element ? target.closest(":is(.cite, .card)[data-title]") : null;
    tip.hidden = !owner;
    if (!owner) return;
    (owner.closest("dialog") ?? byId("main")).append(tip); // Nothing outside an open dialog can be seen above it.
    fill(tip, ...explanation(owner));
    owner.setAttribute("aria-describedby", tip.id);
    place(tip, owner);
    tip.querySelector(".cells mark")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  document.addEventListener("pointerdown", (event) => {
    isTouch = event.pointerType === "touch";
  });
  document.addEventListener("mouseover", ({ target }) => {
    clearTimeout(lingering);
    const isBetween = owner && target instanceof Element && !target.closest(".cite, .card");
    if (isBetween) lingering = setTimeout(show, LINGER_MS, target);
    else show(target);
  });
  document.addEventListener("focusin", (event) => show(event.target));
  // A finger cannot hover, so its tap shows the reason, and the link in that opens the source.
  document.addEventListener("click", (event) => {
    if (!isTouch) return;
    isTouch = false;
    if (event.target instanceof Element && event.target.closest(".cite, .card")) event.preventDefault();
    show(event.target);
  });
  /** @param {KeyboardEvent} event */
  const dismiss = (event) => {
    if (event.key !== "Escape" || !owner) return;
    event.preventDefault();
    show(null);
  };
  document.addEventListener("keydown", dismiss, { capture: true });
  document.addEventListener("scroll", () => owner && place(tip, owner), { capture: true });
}

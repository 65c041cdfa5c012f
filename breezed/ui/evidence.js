// The desk's second pane: a sentence's verdict and correction, and its source at the cited place.

import { cells, JUDGES, marked } from "./citations.js";
import { h, hostOf, isOwnFile, isWeb } from "./dom.js";

/** @type {Record<string, string>} */
const VERDICTS = {
  supported: "Found in the source",
  contradicted: "Contradicted by the source",
  "not-stated": "Not found in the source",
  unchecked: "Not checked",
  "unknown-source": "There is no such source",
};
/** @type {Record<string, string>} */
const CHANGES = {
  died: "It has died since the last check. This is how it read then.",
  changed: "It has changed since the last check, and no longer has the words that were quoted.",
  revised: "It was revised since the last check, and still has the words that were quoted.",
  revived: "It could not be read at the last check.",
};

/** @param {Citation} citation */
function verdict({ verdict, reason, cause, by, disputed, added, through }) {
  const kind = disputed ? "disputed" : (reason ?? verdict);
  const label = disputed ? "Found, but the sources disagree" : VERDICTS[kind];
  const details = [
    cause,
    through && `source ${through} bears it out`,
    added && verdict === "supported" && "the text did not cite it",
    by && reason !== "unchecked" && `judged ${JUDGES[by]}`,
  ];
  return h(
    "p",
    { class: `verdict ${kind}` },
    h("strong", {}, label),
    h("small", {}, details.filter(Boolean).join("; ")),
  );
}

/** @param {string} text */
const unmarked = (text) => text.replaceAll("**", "");

/** The new wording, with what lies between its unchanged start and end marked. @param {string} old @param {string} now */
function changed(old, now) {
  const [before, after] = [old, now].map((text) => unmarked(text).match(/[\p{L}\p{N}]+(?:[.,]\d+)*|./gsu) ?? []);
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [gone, come] = [before, after].map((words) => words.slice(start, words.length - end).join(""));
  const [opening, closing] = [after.slice(0, start).join(""), after.slice(after.length - end).join("")];
  return [opening, gone && h("del", {}, gone), gone && come && " ", come && h("ins", {}, come), closing];
}

/** What the check says of a sentence. @param {Citation[]} citations */
export function finding(citations) {
  const [{ claim, edited, differs, verdict: own }] = citations;
  const suggestion = citations.find((citation) => citation.suggestion)?.suggestion;
  const decision = citations.find((citation) => citation.decision)?.decision;
  /** @param {string} label @param {Child[]} words */
  const wording = (label, words) =>
    h("div", { class: "wording" }, h("small", {}, label), h("p", { dir: "auto" }, ...words));
  if (edited?.claim === "") return [verdict(citations[0]), wording("You deleted it", changed(claim, ""))];
  if (edited) return [verdict(edited), wording("Your wording", changed(claim, edited.claim))];
  const state = decision === "accepted" ? "Accepted" : decision ? "Dismissed" : "Suggested, and checked";
  const plain = decision ? state : own === "supported" ? "The sentence" : "No correction was found for";
  return [
    verdict(citations[0]),
    suggestion ? wording(state, changed(claim, suggestion)) : wording(plain, marked(unmarked(claim), differs?.claim)),
  ];
}

/** A passage with the quoted words marked. @param {string} passage @param {string[]} pieces @param {string} [differing] */
function withQuotes(passage, pieces, differing) {
  const places = pieces.map((piece) => ({ piece, at: passage.indexOf(piece) })).filter(({ at }) => at >= 0);
  /** @type {Child[]} */
  const parts = [];
  let last = 0;
  for (const { piece, at } of places.sort((one, other) => one.at - other.at)) {
    if (at < last) continue;
    parts.push(passage.slice(last, at), h("span", { class: "quoted" }, ...marked(piece, differing)));
    last = at + piece.length;
  }
  return [...parts, passage.slice(last)];
}

/** @param {Source} source @param {string} [quote] @param {string} [locator] */
function addressOf({ url, file }, quote, locator) {
  const address = isWeb(url) ? url.split("#")[0] : isOwnFile(file) && file;
  const [page, words] = [locator?.match(/^page (\d+)$/)?.[1], quote?.split(/\s+/).slice(0, 8).join(" ")];
  if (!address || !(page || words)) return address;
  return page
    ? `${address}#page=${page}`
    : `${address}#:~:text=${encodeURIComponent(words?.toWellFormed() ?? "").replaceAll("-", "%2D")}`;
}

/** @param {Source} source @param {string} [quote] @param {string} [locator] */
export function sourceHead(source, quote, locator) {
  const { n, title, url, date, read, problem, change } = source;
  const href = addressOf(source, quote, locator);
  const when = read && `read ${new Date(read).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
  const about = [hostOf(url) || (href && "On this machine"), locator, date && `published ${date}`, when];
  return h(
    "header",
    {},
    h("b", {}, String(n)),
    href ? h("a", { href, target: "_blank", rel: "noreferrer" }, title) : h("span", {}, title),
    h("small", {}, about.filter(Boolean).join(" · ")),
    change && h("small", { class: change === "revised" ? undefined : "failed" }, CHANGES[change]),
    problem && h("small", { class: "failed" }, `Not read: ${problem}.`),
  );
}

/** @param {Source} source @param {Partial<Citation>} cited */
function atItsPlace(source, { quote = "", locator, differs, table, verdict }) {
  const pieces = quote.split(" … ").filter(Boolean);
  const holding = source.passages.filter((passage) => pieces.some((piece) => passage.includes(piece)));
  const shown = holding.length ? holding : quote ? [quote] : source.problem ? source.passages : [];
  const passages = shown.map((text) => h("blockquote", { dir: "auto" }, ...withQuotes(text, pieces, differs?.source)));
  const nothing = !shown.length && !source.problem && h("p", { class: "soft" }, "Nothing in it comes near.");
  return h(
    "section",
    { class: "source" },
    sourceHead(source, pieces[0], locator),
    ...(table ? [cells(table, verdict === "supported")] : [...passages, nothing]),
  );
}

/** Each source that has a say on a sentence. @param {Citation[]} citations @param {Source[]} sources */
export function evidence(citations, sources) {
  const { edited } = citations[0];
  const cited = (edited?.claim ? [edited] : citations).flatMap((own) => [own, ...(own.disputed ?? [])]);
  return cited.map((own) => {
    const source = sources.find(({ n }) => n === own.n);
    return source && atItsPlace(source, own);
  });
}

// The list of messages, and where it is scrolled to.

import { copy } from "./dialogs.js";
import { byId } from "./dom.js";
import { AnswerView, QuestionView } from "./message.js";
import { on, state } from "./state.js";

const PAGE = 40; // Messages drawn at first, and added by "Show earlier".
const NEAR_END_PX = 40;

/** @param {string} words @param {Element} within */
function rangesOf(words, within) {
  const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
  /** @type {StaticRange[]} */
  const ranges = [];
  for (let node = walker.nextNode(); node && words; node = walker.nextNode()) {
    const at = node.textContent?.indexOf(words) ?? -1;
    if (at >= 0)
      ranges.push(
        new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + words.length }),
      );
  }
  return ranges;
}

export function mountThread() {
  const [thread, scroller] = [byId("thread"), byId("scroller")];
  /** @type {Map<string, AnswerView | QuestionView>} */
  let views = new Map();
  let [sessionId, shown, following, scheduled, lastTop, lastQuestion] = ["", PAGE, true, false, 0, ""];

  /** @type {Match | undefined} */
  let found;
  let staysAtFound = false; // Messages above it grow as they are drawn, until the reader moves.

  function markFound() {
    const article = views.get(found?.messageId ?? "")?.element;
    for (const other of thread.querySelectorAll(".found")) other.classList.remove("found");
    CSS.highlights?.delete("found");
    if (!found || !article) return;
    article.classList.add("found");
    const ranges = rangesOf(found.words, article.querySelector(".prose, .bubble") ?? article);
    CSS.highlights?.set("found", new Highlight(...ranges));
    if (staysAtFound) (ranges[0]?.startContainer.parentElement ?? article).scrollIntoView({ block: "center" });
  }

  function draw() {
    scheduled = false;
    if (sessionId !== state.sessionId) {
      [sessionId, shown, following] = [state.sessionId, PAGE, true];
      views.clear();
    }
    const question = state.messages.findLast((message) => message.role === "user")?.id ?? "";
    if (question !== lastQuestion) [lastQuestion, following, staysAtFound] = [question, true, false];
    if (found !== state.found) {
      [found, staysAtFound] = [state.found, Boolean(state.found)];
      const at = state.messages.findIndex(({ id }) => id === found?.messageId);
      if (at >= 0) [shown, following] = [Math.max(shown, state.messages.length - at), false];
    }
    const messages = state.messages.slice(-shown);
    views = new Map(
      messages.map((m) => [m.id, views.get(m.id) ?? (m.role === "user" ? new QuestionView(m) : new AnswerView())]),
    );
    /** @type {Element[]} */
    const elements = [...views.values()].map((view) => view.element);
    for (const old of [...thread.children]) if (!elements.includes(old)) old.remove();
    for (const [at, message] of messages.entries()) {
      if (thread.children[at] !== elements[at]) thread.insertBefore(elements[at], thread.children[at] ?? null);
      views.get(message.id)?.update(message);
    }
    markFound();
    byId("earlier").hidden = messages.length === state.messages.length;
  }

  on("thread", () => {
    if (!scheduled) requestAnimationFrame(draw);
    scheduled = true;
  });
  byId("earlier").addEventListener("click", () => {
    const first = thread.firstElementChild;
    [shown, following] = [shown + PAGE, false];
    draw();
    first?.scrollIntoView();
  });
  // The page follows an answer only while the reader is at its end and has nothing selected.
  const track = () => {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
    following = atEnd || (following && scroller.scrollTop >= lastTop);
    lastTop = scroller.scrollTop;
  };
  scroller.addEventListener("scroll", track);
  for (const type of ["wheel", "pointerdown", "keydown"])
    scroller.addEventListener(
      type,
      () => {
        staysAtFound = false;
      },
      { passive: true },
    );
  new ResizeObserver(() => {
    if (staysAtFound) return markFound();
    track();
    const selection = getSelection();
    if (following && !(selection && !selection.isCollapsed && thread.contains(selection.anchorNode))) {
      scroller.scrollTop = scroller.scrollHeight;
      lastTop = scroller.scrollTop;
    }
  }).observe(thread);
  thread.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.matches(".copy-code"))
      copy(target.closest(".code")?.querySelector("pre")?.textContent ?? "");
  });
}

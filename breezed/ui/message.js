// One message on the page.

import {
  actions,
  carryOn,
  isSearchable,
  lookAnyway,
  questionFor,
  regenerate,
  searchFor,
  verify,
  versioned,
} from "./actions.js";
import { panel, webRow, webSummary } from "./activity.js";
import { thumbnail } from "./attachments.js";
import { cards, isDoubted, isVerified, leadingQuote, standing, tally, verdicts } from "./citations.js";
import { button, glyph, h, isOwnFile, Slot } from "./dom.js";
import { Prose } from "./prose.js";
import { inWords } from "./scope.js";
import { openSettings } from "./settings.js";
import { foundIn, isRemote, state, textOf, toolsOf } from "./state.js";
import { tableTools } from "./table.js";
import { before } from "./watches.js";

/** @type {Record<string, string>} */
const STOPPED = {
  length: "The answer was cut off.",
  aborted: "Stopped.",
  interrupted: "breezed was stopped during this answer.",
  error: "The answer is unfinished.",
};

export class QuestionView {
  #actions = new Slot();

  /** @param {Message} message */
  constructor(message) {
    const files = (message.attachments ?? []).map(({ name, file, mediaType }) =>
      isOwnFile(file)
        ? h(
            "a",
            { class: "chip", href: file, target: "_blank" },
            thumbnail({ name, mediaType }, file),
            h("span", {}, name),
          )
        : h("span", { class: "chip" }, glyph("page"), h("span", {}, `${name} (original not kept)`)),
    );
    const text = textOf(message);
    const bubble = h(
      "div",
      { class: "bubble", dir: "auto", tabindex: text.length > 400 || text.includes("\n") ? 0 : undefined },
      text,
    );
    this.element = h(
      "article",
      { class: "user", "aria-label": "You" },
      h(
        "div",
        { class: "row" },
        ...files,
        message.scope && h("span", { class: "chip" }, glyph("search"), h("span", {}, inWords(message.scope))),
        message.watch &&
          h(
            "span",
            { class: "chip" },
            glyph("eye"),
            `Asked by the watch, ${new Date(message.createdAt).toLocaleDateString()}`,
          ),
      ),
      bubble,
      this.#actions.element,
    );
  }

  /** @param {Message} message */
  update(message) {
    const unanswered = !state.running && message === state.messages.at(-1);
    const answer = () => button("Answer it now", () => regenerate(message));
    this.#actions.show([versioned(message)?.branches, state.running, unanswered], () => [
      unanswered && h("p", { class: "note" }, "Not answered: it will go with your next message.", answer()),
      actions(message),
    ]);
  }
}

export class AnswerView {
  #webTitle = h("summary");
  #webRows = new Slot();
  #web = h("details", { class: "fold" }, this.#webTitle, this.#webRows.element);
  #thought = document.createTextNode("");
  #thinking = h(
    "details",
    { class: "fold" },
    h("summary", {}, "Thinking"),
    h("div", { class: "thought", tabindex: 0 }, this.#thought),
  );
  #panels = new Slot();
  #cards = new Slot();
  #before = new Slot();
  #lead = new Slot();
  #prose = new Prose();
  #table = new Slot();
  #status = h("p", { class: "status" });
  #foot = new Slot();
  #wasGathering = false;
  element = h(
    "article",
    { class: "assistant", "aria-label": "Answer" },
    ...[
      this.#web,
      this.#panels.element,
      this.#cards.element,
      this.#before.element,
      this.#lead.element,
      this.#thinking,
      this.#prose.element,
      this.#table.element,
      this.#status,
      this.#foot.element,
    ],
  );

  /** @param {Message} message */
  update(message) {
    const isLast = message === state.messages.at(-1);
    const live = isLast && state.running;
    const [text, web] = [textOf(message), toolsOf(message, "WebSearch", "WebFetch")];
    /** @type {Found | undefined} */
    const found = foundIn(message);

    this.#web.hidden = !web.length;
    this.#webRows.show(
      web.map((part) => part.state),
      () => {
        this.#webTitle.textContent = webSummary(web);
        return [h("ul", { class: "rows" }, ...web.map(webRow))];
      },
    );
    const gathering = !found && (live ? !text : web.some((part) => part.output?.error));
    if (gathering !== this.#wasGathering) this.#web.open = this.#wasGathering = gathering;

    const thought = toolsOf(message, "Thinking")[0]?.input.thought ?? "";
    this.#thinking.hidden = !thought;
    this.#thought.appendData(thought.slice(this.#thought.length));

    const panels = toolsOf(message, "IPython", "Mcp", "Question", "PlanWrite");
    const mayDecide =
      !state.running && message === state.messages.findLast((other) => toolsOf(other, "PlanWrite").length);
    const progress = panels.map((part) => [
      part.state,
      part.type === "tool-IPython" && part.output,
      part.type === "tool-PlanWrite" && [part.input.plan.todos, part.input.executing, part.input.pendingDecision],
    ]);
    this.#panels.show([progress, mayDecide], () =>
      panels.map((part) => panel(part, mayDecide, () => regenerate(questionFor(message)))),
    );
    this.#cards.show([found?.sources.map(({ url, extent }) => [url, extent])], () =>
      found ? [cards(found.sources)] : [],
    );
    this.#before.show(message.change, () => [message.change && before(message.change)]);
    this.#lead.show([found?.finding, found?.quote], () => (found ? [standing(found), leadingQuote(found)] : []));
    this.element.classList.toggle("doubted", isDoubted(found));
    if (!document.body.classList.contains("at-desk"))
      this.#prose.show(found?.table?.markdown ?? text, found, live && !found?.table);
    this.#table.show([found?.table?.cells.length, live, state.running], () =>
      found?.table ? [tableTools(message, found.table, live)] : [],
    );

    const asking = panels.some((part) => part.type === "tool-Question" && part.state === "input-streaming");
    this.#status.textContent = state.status || (text ? "Writing" : thought ? "Thinking" : "Working");
    this.#status.hidden = !live || asking;
    this.element.setAttribute("aria-busy", String(live));
    this.#foot.show(
      [
        live,
        isLast,
        isLastAnswer(message),
        message.stopReason,
        state.running,
        versioned(message)?.branches,
        message.notices,
        state.switches.webSearch,
        found && tally(found),
        state.verifier,
        state.verifying,
      ],
      () => (live ? [] : [...notes(message, found, isLast), actions(message)]),
    );
  }
}

/** Messages that a stop has left unanswered may follow it. @param {Message} message */
const isLastAnswer = (message) => message === state.messages.findLast(({ role }) => role === "assistant");

/** The line above has said all that there is to say. @param {Found} found */
const hasNothingToCheck = (found) => (isDoubted(found) || found.table) && !verdicts(found).length;

/** @param {Message} message @param {Found} found */
export function secondOpinion(message, found) {
  const name = state.verifier.split("/").at(-1);
  if (state.verifying === message.id) return h("span", { role: "status" }, ` ${name} is judging each sentence…`);
  const mayAsk = state.verifier && !state.running && !state.verifying && !isVerified(found) && !found.table;
  return mayAsk && button(`Have ${name} check it`, () => verify(message));
}

/** @param {Message} message @param {Found | undefined} found @param {boolean} isLast */
function notes(message, found, isLast) {
  const errors = message.parts.filter((part) => part.type === "error");
  const [question, hasText, stopped] = [
    questionFor(message),
    Boolean(textOf(message)),
    STOPPED[message.stopReason ?? ""],
  ];
  const isPlan = toolsOf(message, "PlanWrite").length > 0;
  const isProse = hasText && !isPlan && !found?.table && !found?.checked;
  const mayContinue = isProse && isLastAnswer(message) && !state.running;
  const mayRetry = isLast && question?.role === "user" && !state.running;
  const keptOff = message.keptOffWeb?.notice; // Its last sentence names a command, which the button stands in for.
  const mayLook = Boolean(keptOff) && question?.role === "user" && !state.running && state.switches.webSearch;
  const maySearch = !mayLook && question?.role === "user" && isSearchable(question) && !state.running;
  return [
    ...errors.map((part) =>
      h("p", { class: "note error" }, part.message, mayRetry && button("Try again", () => regenerate(question))),
    ),
    ...(message.notices ?? [])
      .filter((text) => text !== message.change?.notice)
      .map((text) =>
        text === keptOff && mayLook
          ? h(
              "p",
              { class: "note notice" },
              text.replace(/ [^.]*\/search\.$/, ""),
              button("Search anyway", () => lookAnyway(question)),
            )
          : h("p", { class: "note notice" }, text),
      ),
    !isRemote &&
      toolsOf(message, "WebSearch").some((part) => part.output?.needsAService) &&
      h(
        "p",
        { class: "note" },
        button("Set up search", () => openSettings("Search", "tavily")),
      ),
    stopped &&
      (hasText || !errors.length) &&
      h("p", { class: "note" }, stopped, mayContinue && button("Continue", carryOn)),
    hasText &&
      found &&
      !hasNothingToCheck(found) &&
      h("p", { class: "note" }, tally(found), secondOpinion(message, found)),
    hasText &&
      !found &&
      !isPlan &&
      !(question && textOf(question).startsWith("/watch ")) &&
      h(
        "p",
        { class: "note" },
        "This answer used no sources.",
        maySearch && button("Search the web", () => searchFor(question)),
      ),
  ];
}

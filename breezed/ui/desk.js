// The desk: a text on one side, and on the other the source of the sentence in hand.

import { questionFor, regenerate, versions } from "./actions.js";
import { get, send } from "./api.js";
import { verdicts } from "./citations.js";
import { copy, menu } from "./dialogs.js";
import { button, byId, fill, h, iconButton, Slot } from "./dom.js";
import { evidence, finding, sourceHead } from "./evidence.js";
import { secondOpinion } from "./message.js";
import { showBlocks } from "./prose.js";
import { goTo, stop, sync } from "./session.js";
import { foundIn, on, state, textOf } from "./state.js";

const SHEETS = { csv: "CSV", docx: "Word", html: "HTML", md: "Markdown" };
const SETTLED = ["corrected", "dismissed", "deleted"];
const KEYS =
  "J and K go from flag to flag, ← and → from sentence to sentence. A accepts, D dismisses, E edits, U undoes.";

/** The one that the address names. Else a chat that ends in a checked text shows that. */
function answerInHand() {
  const named = new URLSearchParams(location.hash.slice(1)).get("desk");
  const answer = state.messages.find(({ id }) => id === named && id);
  if (foundIn(answer)) return answer;
  const last = state.messages.at(-1);
  return location.hash !== "#chat" && foundIn(last)?.checked ? last : undefined;
}

class DeskView {
  #text = h("div", { class: "prose", dir: "auto" });
  #bar = new Slot();
  #notes = new Slot();
  #finding = new Slot();
  #evidence = new Slot();
  #place = h("span", { class: "gap soft", role: "status" });
  #editor = h("div");
  #buttons = {
    a: button("Accept", () => this.#decide("accepted"), "primary"),
    d: button("Dismiss", () => this.#decide("dismissed")),
    e: button("Edit", () => this.#edit()),
    u: button("Undo", () => this.#decide(null), "quiet"),
    k: iconButton("left", "Previous flag", () => this.#step(-1, true)),
    j: iconButton("right", "Next flag", () => this.#step(1, true)),
  };
  #decisions = h("div", { class: "row" }, this.#buttons.a, this.#buttons.d, this.#buttons.e, this.#buttons.u);
  #overview = button("All sources", () => this.#select(undefined), "quiet");
  /** @type {Api.Desk | undefined} */
  #desk;
  /** @type {number | undefined} The number of the sentence in hand. */
  #chosen;
  /** @type {Found | undefined} What the desk was last fetched for. */
  #fetchedFor;
  #isFetching = false;
  #isUntouched = true;
  /** @type {Promise<unknown>} */
  #saving = Promise.resolve();

  /** @param {Message} answer */
  constructor(answer) {
    this.answer = answer;
    this.ref = { sessionId: state.sessionId, messageId: answer.id };
    for (const [key, control] of Object.entries(this.#buttons)) control.ariaKeyShortcuts = key.toUpperCase();
    this.#finding.element.ariaLive = "polite";
    const moves = h("div", { class: "row" }, this.#buttons.k, this.#buttons.j, this.#place, this.#overview);
    const inHand = h("div", { class: "in-hand" }, moves, this.#finding.element, this.#editor, this.#decisions);
    /** @param {MouseEvent} event */
    const click = ({ target }) => {
      const number = target instanceof Element && target.closest("[data-sentence]")?.getAttribute("data-sentence");
      if (number) this.#select(Number(number), false);
    };
    fill(
      byId("desk"),
      this.#bar.element,
      h(
        "div",
        { class: "text", tabindex: 0, role: "group", "aria-label": "The text", click },
        this.#notes.element,
        this.#text,
      ),
      h("aside", { tabindex: 0, "aria-label": "The evidence" }, inHand, this.#evidence.element),
    );
  }

  get #isLive() {
    return state.running && this.answer === state.messages.at(-1);
  }

  get #sentence() {
    return this.#desk?.sentences.find(({ number }) => number === this.#chosen);
  }

  get #citations() {
    const all = this.#desk ? verdicts(this.#desk.found) : [];
    return this.#sentence?.indexes.map((index) => all[index]) ?? [];
  }

  get #flags() {
    return this.#desk?.sentences.filter(({ isFlagged }) => isFlagged) ?? [];
  }

  /** @param {Message} answer */
  async update(answer) {
    this.answer = answer;
    this.#draw();
    if (this.#isFetching) return;
    this.#isFetching = true;
    try {
      while (this.#fetchedFor !== foundIn(this.answer) && view === this) {
        const wanted = foundIn(this.answer);
        this.#take(await get("chat/desk", this.ref));
        this.#fetchedFor = wanted;
      }
    } finally {
      this.#isFetching = false;
    }
  }

  /** @param {Api.Desk} desk */
  #take(desk) {
    showBlocks(this.#text, desk.blocks, this.#desk?.blocks ?? []);
    this.#desk = desk;
    const first = this.#flags.find(({ kind }) => !SETTLED.includes(kind));
    const hasNews = desk.found.sources.some(({ change }) => change);
    if (this.#isUntouched && !hasNews) this.#chosen = first?.number;
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const key = event.key.toLowerCase();
    const step = { arrowleft: -1, arrowright: 1 }[key];
    const control = Object.entries(this.#buttons).find(([own]) => own === key)?.[1];
    if (step) this.#step(step, false);
    else if (control?.offsetParent) control.click();
    else return;
    event.preventDefault();
  }

  /** It goes round at the ends. @param {number} by @param {boolean} onlyFlags */
  #step(by, onlyFlags) {
    const numbers = (onlyFlags ? this.#flags : (this.#desk?.sentences ?? [])).map(({ number }) => number);
    const from = this.#chosen ?? -1;
    const next = by > 0 ? numbers.find((number) => number > from) : numbers.findLast((number) => number < from);
    this.#select(next ?? numbers.at(by > 0 ? 0 : -1));
  }

  /** @param {number | undefined} number */
  #select(number, scrolls = true) {
    [this.#chosen, this.#isUntouched] = [number, false];
    fill(this.#editor);
    this.#draw();
    byId("desk").querySelector("aside")?.scrollTo(0, 0);
    this.#text.querySelector(".chosen")?.scrollIntoView({ block: scrolls ? "center" : "nearest" });
  }

  /** One after another, in the order in which they were made. @param {() => Promise<unknown>} change */
  #save(change) {
    this.#isUntouched = false;
    this.#saving = Promise.allSettled([this.#saving]).then(async () => {
      await change();
      this.#take(await get("chat/desk", this.ref));
      if (document.hidden) await sync();
    });
    return this.#saving;
  }

  /** @param {Api.DecisionRequest["decision"]} decision */
  #decide(decision) {
    const index = this.#sentence?.indexes[0] ?? 0;
    this.#buttons.j.focus({ preventScroll: true }); // The button that was pressed is about to be disabled.
    this.#save(() => send("chat/decision", { ...this.ref, index, decision }));
  }

  #edit() {
    const [sentence, [{ claim, suggestion, edited }]] = [this.#sentence, this.#citations];
    if (!sentence) return;
    const key = `edit ${this.ref.messageId} ${sentence.number}`; // What was typed outlasts a reload, and an Undo.
    const typed = sessionStorage.getItem(key) ?? (edited?.claim || suggestion || claim);
    const input = h("textarea", { rows: 3, dir: "auto", required: true, "aria-label": "Your wording" }, typed);
    /** @param {string} text */
    const submit = async (text) => {
      await this.#save(() => send("chat/edit", { ...this.ref, index: sentence.indexes[0], text: text.toWellFormed() }));
      if (input.isConnected) close();
    };
    const close = () => {
      fill(this.#editor);
      this.#draw();
      this.#buttons.j.focus({ preventScroll: true });
    };
    input.addEventListener("input", () => sessionStorage.setItem(key, input.value));
    input.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") close();
      else input.form?.requestSubmit();
    });
    const choices = [button("Cancel", close), button("Delete the sentence", () => submit(""), "quiet")];
    const row = h("div", { class: "row" }, h("button", { class: "primary" }, "Check it"), ...choices);
    fill(this.#editor, h("form", { submit: () => submit(input.value) }, input, row));
    this.#isUntouched = false;
    this.#draw();
    input.focus();
  }

  #draw() {
    const [desk, sentence, citations, flags] = [this.#desk, this.#sentence, this.#citations, this.#flags];
    this.#drawBar();
    if (!desk) return;
    for (const old of this.#text.querySelectorAll(".chosen")) old.classList.remove("chosen");
    for (const own of this.#text.querySelectorAll(`.sentence[data-sentence="${this.#chosen}"]`))
      own.classList.add("chosen");
    const at = sentence ? flags.indexOf(sentence) : -1;
    this.#place.textContent = at >= 0 ? `Flag ${at + 1} of ${flags.length}` : counted(flags.length, "flag");
    const { a, d, e, u, j, k } = this.#buttons;
    const isEdited = Boolean(citations[0]?.edited);
    const [isLocked, isEditing] = [this.#isLive, this.#editor.hasChildNodes()];
    const decision = citations.find((own) => own.decision)?.decision;
    a.disabled = isLocked || isEdited || decision === "accepted" || !citations.some((own) => own.suggestion);
    d.disabled = isLocked || isEdited || decision === "dismissed" || !sentence?.isFlagged;
    e.disabled = isLocked || Boolean(citations[0]?.cell);
    u.disabled = isLocked || !(decision || isEdited);
    j.disabled = k.disabled = !flags.length;
    this.#decisions.hidden = !sentence || isEditing;
    this.#overview.hidden = !sentence;
    const { sources } = desk.found;
    this.#finding.show(citations, () => (sentence ? finding(citations) : [h("p", { class: "soft keys" }, KEYS)]));
    this.#evidence.show(
      [citations, sources.filter(({ n }) => !sentence || citations.some((own) => own.n === n))],
      () =>
        sentence
          ? evidence(citations, sources)
          : sources.map((own) => h("section", { class: "source" }, sourceHead(own))),
    );
  }

  #drawBar() {
    const [{ answer }, desk, isLive] = [this, this.#desk, this.#isLive];
    const [checked, question] = [foundIn(answer)?.checked, questionFor(answer)];
    const progress = checked && `${checked.done} of ${counted(checked.sentences, "sentence")}`;
    const status =
      isLive && (checked?.done === checked?.sentences ? state.status || "Finishing" : `Checked ${progress}`);
    const summary = h("div", { class: "gap" });
    this.#bar.show([isLive, state.running, question?.branches, Boolean(desk)], () => [
      summary,
      ...(isLive
        ? [button("Stop", stop)]
        : [
            versions(answer),
            checked &&
              Object.assign(
                button("Check again", () => regenerate(question), "quiet"),
                { disabled: state.running },
              ),
            button("Chat", () => goTo(), "quiet"),
            desk && button("Copy text", () => copy(this.#desk?.corrected ?? "")),
            desk && button("Export", ({ currentTarget }) => menu(currentTarget, this.#exports())),
          ]),
    ]);
    fill(
      this.#bar.element.firstElementChild ?? summary,
      h("strong", { class: "tally" }, status || (desk ? tally(desk.sentences) : "")),
      isLive && h("progress", { value: checked?.done, max: checked?.sentences || 1, "aria-label": "Progress" }),
    );
    const errors = answer.parts.filter((part) => part.type === "error");
    const isCut = !isLive && checked && checked.done < checked.sentences;
    const found = foundIn(answer);
    this.#notes.show([answer.notices, errors, isCut, isLive, state.verifier, state.verifying], () => [
      ...errors.map(({ message }) => h("p", { class: "note error" }, message)),
      isCut && h("p", { class: "note notice" }, `It was stopped after ${progress}. The others have no verdict.`),
      found?.finding?.line && h("p", { class: "note notice" }, found.finding.line),
      ...(answer.notices ?? []).map((text) => h("p", { class: "note notice" }, text)),
      !isLive &&
        found &&
        h(
          "p",
          { class: "note" },
          "A verdict says what the source says, and not what is true.",
          secondOpinion(answer, found),
        ),
    ]);
  }

  #exports() {
    const text = this.#desk?.corrected ?? textOf(this.answer);
    const href = `data:text/markdown;charset=utf-8,${encodeURIComponent(text.toWellFormed())}`;
    const sheets = Object.entries(SHEETS).map(([format, name]) => {
      const query = new URLSearchParams({ ...this.ref, format, sheet: "true" });
      return h(
        "a",
        { class: "button", href: `/api/chat/export?${query}`, download: true },
        `Evidence sheet as ${name}`,
      );
    });
    return [h("a", { class: "button", href, download: "corrected.md" }, "The corrected text"), ...sheets];
  }
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {Record<string, string>} */
const TALLIED = {
  supported: "supported",
  added: "supported",
  through: "supported",
  contradicted: "contradicted",
  unsupported: "not found",
  "unknown-source": "with no such source",
  disputed: "disputed",
  unchecked: "not checked",
  corrected: "corrected",
  deleted: "deleted",
  dismissed: "dismissed",
};

/** @param {Api.DeskSentence[]} sentences */
function tally(sentences) {
  const groups = Map.groupBy(sentences, ({ kind }) => TALLIED[kind]);
  const present = [...new Set(Object.values(TALLIED))].filter((label) => groups.has(label));
  return present.map((label) => `${groups.get(label)?.length} ${label}`).join(" · ") || "No claim was found";
}

/** @type {DeskView | undefined} */
let view;

export function mountDesk() {
  on("thread", () => {
    const answer = answerInHand();
    byId("desk").hidden = !answer;
    document.body.classList.toggle("at-desk", Boolean(answer));
    if (answer?.id !== view?.answer.id) view = answer && new DeskView(answer);
    if (answer) view?.update(answer);
  });
  document.addEventListener("keydown", (event) => {
    const isElsewhere =
      event.target instanceof Element && event.target.closest("input, textarea, dialog, [popover], .scroll, pre");
    if (!(isElsewhere || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey)) view?.press(event);
  });
}

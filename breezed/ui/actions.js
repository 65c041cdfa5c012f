// What can be done to a message: copy, edit, repeat, fork, and move between branches.

import { command, send } from "./api.js";
import { attachAgain } from "./attachments.js";
import { remarks, verdicts } from "./citations.js";
import { confirmWith, copy } from "./dialogs.js";
import { byId, h, iconButton } from "./dom.js";
import { draftOf, joined, update } from "./draft.js";
import { goTo, open, say, sync } from "./session.js";
import { changed, foundIn, isRemote, state, textOf } from "./state.js";
import { keptBox } from "./unsaved.js";

const QUERY_CHARS = 400;

/** The message that an answer replies to. @param {Message} answer */
export const questionFor = (answer) => state.messages[state.messages.findIndex(({ id }) => id === answer.id) - 1];

/** @param {Message} question */
export const regenerate = (question) => say(textOf(question), { replaces: question.id });

/** @param {Message} question */
export const isSearchable = (question) =>
  textOf(question).length <= QUERY_CHARS && !/^\/(?!search )/.test(textOf(question));

/** @param {Message} question */
export const searchFor = (question) =>
  say(`/search ${textOf(question).replace(/^\/search /, "")}`, { replaces: question.id });

/** Ask again, with no guess keeping the message off the web. @param {Message} question */
export const lookAnyway = (question) => say(textOf(question), { replaces: question.id, lookAnyway: true });

/** Have a language model judge each sentence of an answer. @param {Message} answer */
export async function verify(answer) {
  state.verifying = answer.id;
  changed("thread");
  try {
    await send("chat/verify", { sessionId: state.sessionId, messageId: answer.id, model: state.model });
    await sync();
  } finally {
    state.verifying = "";
    changed("thread");
  }
}

export const carryOn = () => say("Continue", { continues: true });

/** @param {Message} message */
async function withSources(message) {
  /** @type {Found} */
  const found = foundIn(message) ?? { sources: [], citations: [] };
  const lines = [...found.sources.map(({ n, title, url }) => `[${n}] ${title} ${url}`.trim()), ...remarks(found)];
  const notices = (message.notices ?? []).map((text) => `Note: ${text}`).join("\n");
  let text = textOf(message);
  if (message.role !== "user" && text.includes("breeze-ui"))
    [text] = (await send("render", { items: [{ text, asMarkdown: true }] })).items[0].blocks;
  const quote = found.quote && !text.includes(found.quote.text) && `“${found.quote.text}” [${found.quote.n}]`;
  return [
    found.finding?.line,
    text ? "" : found.finding?.answer,
    quote,
    text,
    message.stopReason && "(This answer is unfinished.)",
    notices,
    lines.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** @param {Message} message */
function edit(message) {
  const box = keptBox(message.id, textOf(message), "Your message");
  confirmWith("Edit your message", box.element, "Send", async () => {
    const typed = box.element.value;
    await say(typed, { replaces: message.id });
    box.saved(typed);
  });
}

/** @param {Message} message */
export async function fork(message) {
  await open((await command(state.sessionId, "fork", message.id)).newSessionId);
  writeAgain(message);
}

/** Put a message and its files into the box, ahead of any draft. @param {Message} message */
export function writeAgain(message) {
  attachAgain(message);
  update(draftOf(), { text: joined(textOf(message), draftOf().text), scope: message.scope ?? draftOf().scope });
  byId("input").focus();
}

/** The message whose alternatives are shown with this one. Regenerating makes a new version of the question,
 * but a reader looks for the arrows on the answer. @param {Message} message */
export function versioned(message) {
  const isAnswered =
    message.role === "user" && state.messages[state.messages.indexOf(message) + 1]?.role === "assistant";
  if (isAnswered) return undefined;
  return message.branches || message.role === "user" ? message : questionFor(message);
}

/** @param {Message} message */
export function versions(message) {
  const { id = "", branches: ids } = versioned(message) ?? {};
  if (!ids) return undefined;
  const at = ids.indexOf(id);
  /** The other version is drawn anew, so its arrow is given the focus. @param {number} to */
  const go = (to) => async () => {
    await command(state.sessionId, "branch", ids[to]);
    await sync();
    await new Promise(requestAnimationFrame);
    const arrows = [...document.querySelectorAll(".versions")].find((own) => own.getAttribute("data-of") === ids[to]);
    const usable = [...(arrows?.querySelectorAll("button") ?? [])].filter(({ disabled }) => !disabled);
    usable.at(to < at ? 0 : -1)?.focus();
  };
  const previous = iconButton("left", "Previous version", go(at - 1), at === 0 || state.running);
  const next = iconButton("right", "Next version", go(at + 1), at === ids.length - 1 || state.running);
  return h("span", { class: "actions versions", "data-of": id }, previous, `${at + 1} / ${ids.length}`, next);
}

/** @param {Message} message */
function figures({ model, usage, durationMs }) {
  const tokens = usage && `${usage.inputTokens.toLocaleString()} in, ${usage.outputTokens.toLocaleString()} out`;
  const time = durationMs !== undefined && `${(durationMs / 1000).toFixed(1)} s`;
  return h(
    "span",
    { class: "meta", title: model },
    [model?.split("/").at(-1), tokens, time].filter(Boolean).join(" · "),
  );
}

/** @param {Message} message */
function hasVerdicts(message) {
  const found = foundIn(message);
  return Boolean(found && (found.checked || verdicts(found).length));
}

/** @param {Message} message */
export function actions(message) {
  const question = message.role === "user" ? undefined : questionFor(message);
  const own =
    message.role === "user"
      ? [
          iconButton("edit", "Edit", () => edit(message), state.running),
          !isRemote && iconButton("fork", "Fork from here", () => fork(message)),
        ]
      : [
          question?.role === "user" && iconButton("again", "Regenerate", () => regenerate(question), state.running),
          hasVerdicts(message) && iconButton("desk", "Go through it at the desk", () => goTo(message)),
          figures(message),
        ];
  return h(
    "div",
    { class: "actions" },
    iconButton("copy", "Copy", async () => copy(await withSources(message))),
    ...own,
    versions(message),
  );
}

// The box that a message is written in.

import { get } from "./api.js";
import { allRead, fileChips, fileStates, mountAttachments } from "./attachments.js";
import { runCommand } from "./commands.js";
import { attachMentioned, mountCompletion } from "./completion.js";
import { byId, fill, glyph, h, iconButton } from "./dom.js";
import { draftOf, isEmpty, joined, update } from "./draft.js";
import { folderName } from "./folders.js";
import { editedSteps } from "./plan.js";
import { open, say, stop } from "./session.js";
import { isRemote, loadSetup, on, state, textOf, toolsOf } from "./state.js";

/** @import { Draft } from "./draft.js" */

/** @type {Record<string, string>} */
const MODE_COMMANDS = { plan: "/plan ", harness: "/run ", table: "/table ", watch: "/watch " };
/** @type {Record<string, string>} */
const MODE_HINTS = {
  plan: "A question to research in steps",
  harness: "Something to work out in Python",
  table: "Such as: population and area of Lisbon, Porto and Braga",
  watch: "Such as: Has the strike ended?",
};

/** Whether a plan waits for approval, or is being drafted or changed. */
function isPlanning() {
  const askedAt = state.messages.findLastIndex(({ role }) => role === "user");
  const settled = state.running ? state.messages.slice(0, askedAt) : state.messages;
  if (state.running && askedAt >= 0 && textOf(state.messages[askedAt]).startsWith("/plan ")) return true;
  const last = settled.findLast(({ role, stopReason }) => role === "assistant" && !stopReason);
  return Boolean(last && toolsOf(last, "PlanWrite").some((part) => part.input.pendingDecision));
}

/** What a message is, settled before anything is sent. @param {string} text @param {Draft} draft
 * @param {Choices} fields @returns {Promise<[string, Choices]>} */
async function placed(text, draft, fields) {
  const mode = /** @type {NonNullable<Choices["mode"]> | "table" | "watch"} */ (draft.mode ?? "agent");
  const name = text.match(/^\/([^\s/]*)(?:\s|$)/)?.[1];
  if (name === undefined) {
    if (mode === "agent" && isPlanning()) return [text, { ...fields, planAction: "refine", steps: editedSteps() }];
    // The mode goes into the text, so that editing or regenerating the message keeps it.
    return [(MODE_COMMANDS[mode] ?? "") + text, fields];
  }
  if (isRemote) return [text, fields]; // The daemon refuses what a device may not use.
  const { commands, diagnostics = [] } = await get("chat/commands", { cwd: state.cwd });
  const known = commands.find((command) => command.name === name);
  if (!known) throw new Error([`There is no command /${name}, so nothing was sent.`, ...diagnostics].join(" "));
  return [text, known.source === "builtin" || mode === "table" || mode === "watch" ? fields : { ...fields, mode }];
}

/** @param {Draft} draft */
function projectChip({ project }) {
  const leave = () => open("", false, "").then(() => byId("input").focus());
  return (
    !state.sessionId &&
    project &&
    h(
      "li",
      { class: "chip good", title: project },
      glyph("folder"),
      h("span", {}, folderName(project)),
      iconButton("close", "Ask outside this project", leave),
    )
  );
}

let [drawnChips, measured] = ["", ""];

/** The box shows the open chat's draft, and holds nothing of its own. */
function draw() {
  const [input, draft] = [byId("input"), draftOf()];
  if (input.value !== draft.text) input.value = draft.text;
  byId("mode").value = draft.mode ?? "agent";
  const chips = JSON.stringify([draft.key, draft.project, fileStates(draft)]);
  if (chips !== drawnChips) fill(byId("files"), projectChip(draft), ...fileChips(draft, input));
  drawnChips = chips;
  // Send keeps its place while Stop comes and goes beside it, so that no button takes the place of another.
  const hasText = Boolean(draft.text.trim());
  byId("stop").hidden = !state.running;
  byId("steer").hidden = !(state.running && hasText);
  Object.assign(byId("send"), { disabled: !hasText, ariaLabel: state.running ? "Queue" : "Send" });
  const idle = state.switches.webSearch ? "Ask anything" : "Ask anything (web search is off)";
  input.placeholder = state.running ? "Queue a follow-up, or steer" : (MODE_HINTS[draft.mode ?? ""] ?? idle);
  const height = JSON.stringify([draft.text, input.placeholder]);
  if (height === measured) return;
  [measured, input.style.height] = [height, "auto"];
  if (input.scrollHeight) input.style.height = `${input.scrollHeight}px`;
}

/** @param {Choices["streamingBehavior"]} streamingBehavior */
async function submit(streamingBehavior) {
  const draft = draftOf();
  const text = draft.text.trim();
  if (!text || draft.sending) return;
  update(draft, { text: "", sending: text });
  byId("input").dispatchEvent(new Event("input"));
  try {
    await attachMentioned(text, draft);
    const files = await allRead(draft);
    const attachments = files.map(({ name, mediaType, data }) => ({ name, mediaType, data }));
    const requireItsChat = () => {
      if (draft !== draftOf()) throw new Error("You left the chat before your message was sent. It waits there.");
    };
    requireItsChat();
    if (await runCommand(text)) return;
    const message = await placed(text, draft, { streamingBehavior, attachments, scope: draft.scope });
    requireItsChat();
    await say(...message, () => {
      const mode = draft.mode === "harness" ? draft.mode : undefined;
      update(draft, { files: draft.files.filter((file) => !files.includes(file)), scope: undefined, mode });
    });
  } catch (error) {
    draft.text = joined(text, draft.text);
    throw error;
  } finally {
    update(draft, { sending: undefined });
    if (!document.querySelector("dialog[open]")) byId("input").focus();
  }
}

/** Esc first closes whatever is open, and in any other field it is that field's own. @param {KeyboardEvent} event */
function stopOnEscape({ key, target, defaultPrevented, isComposing }) {
  const isTaken =
    defaultPrevented ||
    isComposing ||
    (target instanceof Element && target.matches("input, select, textarea:not(#input)")) ||
    document.querySelector("dialog[open], :popover-open, #desk:not([hidden])");
  if (key === "Escape" && state.running && !isTaken) stop();
}

/** A link on another site only fills the box, and no address runs a command. */
export async function askFromAddress() {
  const asked = new URLSearchParams(location.search).get("q")?.trim();
  if (!asked) return;
  history.replaceState(null, "", location.pathname); // So that a reload does not ask again.
  const draft = draftOf();
  const isAlone = isEmpty(draft); // Else a draft would go out with it, unseen.
  update(draft, { text: joined(asked, draft.text) });
  if (!(isAlone && "typed" in document.body.dataset) || asked.startsWith("/")) return;
  await open("", false, "");
  update(draft, { mode: undefined });
  await loadSetup();
  await submit("followUp");
}

export function mountComposer() {
  const input = byId("input");
  input.addEventListener("input", () => update(draftOf(), { text: input.value }));
  byId("mode").addEventListener("change", () => update(draftOf(), { mode: byId("mode").value }));
  const completes = mountCompletion();
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (completes(event)) event.preventDefault();
    else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      submit(event.ctrlKey || event.metaKey ? "steer" : "followUp");
    }
  });
  document.addEventListener("keydown", stopOnEscape);
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    submit("followUp");
  });
  byId("steer").addEventListener("click", () => submit("steer"));
  byId("stop").addEventListener("click", () => stop().then(() => input.focus()));
  for (const topic of /** @type {const} */ (["draft", "thread", "setup"])) on(topic, draw);
  mountAttachments();
  if (isRemote) for (const option of byId("mode").querySelectorAll("[value=harness], [value=watch]")) option.remove();
  input.focus();
}

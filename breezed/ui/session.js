// Keeps the open session true: a snapshot, then SSE from the snapshot's id. Any doubt is settled by doing that again.

import { ApiError, get, send, startTurn } from "./api.js";
import { toast } from "./dialogs.js";
import { byId } from "./dom.js";
import { draftOf, isEmpty, moveDraft, update } from "./draft.js";
import { changed, isRemote, loadSetup, saved, state, thinkingLevel } from "./state.js";

const RETRY_MS = 1000;
/** @type {EventSource | undefined} */
let events;
let generation = 0;
/** @type {string | undefined} */
let onItsWay;

/** @param {string} sessionId empty for a new chat @param {string} [folder] a new chat's, if not that of its draft */
export async function open(sessionId, push = true, folder = undefined) {
  if (folder !== undefined) update(draftOf(""), { project: folder });
  const project = sessionId ? "" : (draftOf("").project ?? "");
  Object.assign(state, { project, cwd: project, found: undefined });
  const path = sessionId ? `/s/${encodeURIComponent(sessionId)}` : "/";
  if (push && location.pathname !== path) history.pushState(null, "", path);
  document.body.classList.remove("menu-open");
  if (sessionId !== state.sessionId) {
    const queue = { steering: [], followUp: [] };
    Object.assign(state, { sessionId, name: "", messages: [], running: false, status: "", pinnedModel: "", queue });
  }
  changed("draft");
  await sync();
  changed("history");
}

/** A draft stays in the project that it was begun in. */
export const openNewChat = () => open("", true, isEmpty(draftOf("")) ? "" : undefined);

export const openFromAddress = () => open(decodeURIComponent(location.pathname.split("/")[2] ?? ""), false);

/** Show this answer at the desk, or with none, the chat. @param {Message} [answer] */
export function goTo(answer) {
  history.pushState(null, "", answer ? `#desk=${encodeURIComponent(answer.id)}` : "#chat");
  changed("thread");
}

export async function sync() {
  const mine = ++generation;
  events?.close();
  try {
    const { sessionId } = state;
    const snapshot = sessionId ? await get("chat/session", { sessionId }) : undefined;
    if (!state.online) await loadSetup();
    if (mine !== generation) return;
    state.online = true;
    if (snapshot) {
      const {
        name = "",
        messages,
        running,
        status = "",
        model = "",
        queue = { steering: [], followUp: [] },
      } = snapshot;
      Object.assign(state, { name, messages, running, status, queue, pinnedModel: model, cwd: snapshot.session.cwd });
      update(draftOf(), { project: state.cwd }); // For the day that the chat is gone.
      if (!document.hidden) listen(snapshot.lastEventId); // A browser has only six connections for all of its tabs.
    }
  } catch (error) {
    if (mine !== generation) return;
    if (error instanceof ApiError && error.status === 404) return leaveLostChat();
    if (error instanceof ApiError && error.status === 401) return; // The page says that it is not paired.
    retry();
  }
  changed("thread");
  if (!state.running && state.online) changed("settled");
}

/** Its draft goes on in a new chat, in the same project. A device may name no folder. */
function leaveLostChat() {
  const draft = draftOf();
  const project = isRemote || draft.project === state.workspace ? "" : (draft.project ?? "");
  if (!isEmpty(draft) && !isEmpty(draftOf(""))) {
    // The new chat has a draft of its own, which is not for this project. Sending this one starts another chat.
    Object.assign(state, { project, cwd: project, name: "", messages: [], running: false });
    toast("That chat no longer exists. Send what you were writing before you leave, and it starts a new one.");
    return changed("thread");
  }
  toast(`That chat no longer exists.${isEmpty(draft) ? "" : " What you were writing is kept here."}`);
  history.replaceState(null, "", "/"); // Or Back would lead here again.
  if (isEmpty(draft)) return openNewChat();
  moveDraft(state.sessionId, "");
  return open("", true, project);
}

function retry() {
  const mine = ++generation;
  events?.close();
  state.online = false;
  changed("thread");
  setTimeout(() => mine === generation && sync(), RETRY_MS);
}

/** @param {number} lastEventId */
function listen(lastEventId) {
  const query = new URLSearchParams({ sessionId: state.sessionId, lastEventId: String(lastEventId) });
  events = new EventSource(`/api/chat/events?${query}`);
  events.onerror = retry;
  events.onmessage = (event) => {
    apply(JSON.parse(event.data));
    changed("thread");
  };
}

/** @param {Frame} frame */
function apply(frame) {
  const message = "messageId" in frame ? state.messages.findLast(({ id }) => id === frame.messageId) : undefined;
  const parts = message?.parts ?? [];
  switch (frame.type) {
    case "delta": {
      const written = parts.find((part) => part.type === "text");
      if (written) written.text += frame.text;
      else parts.push({ type: "text", text: frame.text });
      state.status = "";
      break;
    }
    case "thinking": {
      const thought = parts.find((part) => part.type === "tool-Thinking");
      if (thought) thought.input.thought += frame.text;
      else
        parts.push({ type: "tool-Thinking", toolCallId: "", state: "input-streaming", input: { thought: frame.text } });
      state.status = "";
      break;
    }
    case "tool": {
      const at = parts.findIndex((other) => "toolCallId" in other && other.toolCallId === frame.part.toolCallId);
      parts.splice(at < 0 ? parts.length : at, 1, frame.part);
      if (frame.part.type.startsWith("tool-Web")) state.status = "Searching and reading";
      break;
    }
    case "state":
      state.status = frame.state.message ?? state.status;
      if (frame.state.name === "agent_settled") sync();
      break;
    case "plan":
      state.status = frame.message ?? "";
      break;
    case "retry":
      if (frame.phase === "start")
        state.status = `${frame.errorMessage} Trying again in ${Math.ceil((frame.delayMs ?? 0) / 1000)} s (${frame.attempt} of ${frame.maxAttempts})`;
      break;
    case "compaction":
      state.status = frame.phase === "start" ? "Summarising the conversation so far" : "";
      break;
    case "queue":
      state.queue = frame;
      break;
    case "done":
      byId("announcer").textContent = "The answer is ready.";
      break;
    case "start":
      byId("announcer").textContent = "";
      sync();
      break;
  }
}

/** Send a message with the composer's model. @param {string} message @param {Choices} fields
 * @param {() => void} [spendDraft] for a message from the composer: called once the daemon has taken it */
export async function say(message, fields = {}, spendDraft = undefined) {
  if (onItsWay === message) return; // A double click is one turn.
  onItsWay = message;
  try {
    await start(message, fields, spendDraft);
  } finally {
    onItsWay = undefined;
  }
}

/** @param {string} message @param {Choices} fields @param {() => void} [spendDraft] */
async function start(message, fields, spendDraft) {
  const { sessionId: from, project } = state;
  // The model is always the composer's, since that is what the privacy chip speaks of. The switches are the
  // daemon's own, or for a repeated message those that it had.
  /** @type {Choices} */
  const chosen = {
    model: state.model || undefined,
    modelChosen: Boolean(state.model),
    thinkingLevel: thinkingLevel(),
  };
  await saved();
  const { sessionId } = await startTurn({
    message,
    sessionId: from || undefined,
    cwd: project || undefined,
    ...chosen,
    ...fields,
  });
  spendDraft?.();
  if (spendDraft && sessionId !== from) moveDraft(from, sessionId); // What was typed meanwhile stays in view.
  if (state.sessionId === from) await open(sessionId);
}

export const stop = () => send("chat/abort", { sessionId: state.sessionId });

/** @param {ToolPart<"Question" | "PlanWrite">} part @param {Api.Answer} answer @param {string[]} [steps] a plan's, as the user left them */
export async function respond(part, answer, steps) {
  const reply = await send("chat/question", { sessionId: state.sessionId, toolCallId: part.toolCallId, answer });
  if (reply.message) await say(reply.message, { planAction: reply.planAction, steps });
}

// The box that a message is written in.

import { get } from "./api.js";
import { allRead, attachments, drawAttachments, mountAttachments, swapAttachments } from "./attachments.js";
import { runCommand } from "./commands.js";
import { attachMentioned, mountCompletion } from "./completion.js";
import { byId } from "./dom.js";
import { nextScope, scopeSpender } from "./scope.js";
import { say, stop } from "./session.js";
import { isRemote, loadSetup, on, state, textOf, toolsOf } from "./state.js";

/** @type {Record<string, string>} */
const MODE_COMMANDS = { plan: "/plan ", harness: "/run ", table: "/table ", watch: "/watch " };

/** Whether a plan waits for approval, or is being drafted or changed. */
function isPlanning() {
  const askedAt = state.messages.findLastIndex(({ role }) => role === "user");
  const settled = state.running ? state.messages.slice(0, askedAt) : state.messages;
  if (state.running && askedAt >= 0 && textOf(state.messages[askedAt]).startsWith("/plan ")) return true;
  const last = settled.findLast(({ role, stopReason }) => role === "assistant" && !stopReason);
  return Boolean(last && toolsOf(last, "PlanWrite").some((part) => part.input.pendingDecision));
}

/** What a message is, settled before anything is sent. @param {string} text @param {Choices} fields
 * @returns {Promise<[string, Choices]>} */
async function placed(text, fields) {
  const mode = /** @type {NonNullable<Choices["mode"]> | "table" | "watch"} */ (byId("mode").value);
  const name = text.match(/^\/([^\s/]*)(?:\s|$)/)?.[1];
  if (name === undefined) {
    if (mode === "agent" && isPlanning()) return [text, { ...fields, planAction: "refine" }];
    // The mode goes into the text, so that editing or regenerating the message keeps it.
    return [(MODE_COMMANDS[mode] ?? "") + text, fields];
  }
  if (isRemote) return [text, fields]; // The daemon refuses what a device may not use.
  const { commands, diagnostics = [] } = await get("chat/commands", { cwd: state.cwd });
  const known = commands.find((command) => command.name === name);
  if (!known) throw new Error([`There is no command /${name}, so nothing was sent.`, ...diagnostics].join(" "));
  return [text, known.source === "builtin" || mode === "table" || mode === "watch" ? fields : { ...fields, mode }];
}

export function mountComposer() {
  const input = byId("input");
  const completes = mountCompletion();
  let [sending, draftOf] = [false, state.sessionId];

  /** @returns {void} */
  function drawButtons() {
    const hasText = Boolean(input.value.trim());
    byId("stop").hidden = !state.running;
    byId("steer").hidden = !(state.running && hasText);
    Object.assign(byId("send"), {
      hidden: state.running && !hasText,
      disabled: !hasText,
      ariaLabel: state.running ? "Queue" : "Send",
    });
    if (draftOf !== state.sessionId) {
      // Each chat has its own draft. What is typed while a new chat gets its id stays.
      if (!sending) {
        input.value = sessionStorage.getItem(`draft${state.sessionId}`) ?? "";
        swapAttachments(draftOf, state.sessionId);
      }
      return edited();
    }
    const idle = state.switches.webSearch ? "Ask anything" : "Ask anything (web search is off)";
    input.placeholder = state.running ? "Queue a follow-up, or steer" : idle;
  }

  function edited() {
    draftOf = state.sessionId;
    input.style.height = "auto";
    input.style.height = `${input.scrollHeight}px`;
    sessionStorage.setItem(`draft${draftOf}`, input.value.slice(0, 100_000));
    drawButtons();
  }

  /** @param {Choices["streamingBehavior"]} streamingBehavior */
  async function submit(streamingBehavior) {
    const text = input.value.trim();
    if (!text || sending) return;
    /** @type {Attachment[]} */
    let files = [];
    const [scope, spendScope] = [nextScope(), scopeSpender()];
    [sending, input.value] = [true, ""];
    input.dispatchEvent(new Event("input"));
    try {
      await allRead();
      await attachMentioned(text);
      files = attachments.splice(0);
      if (await runCommand(text)) attachments.unshift(...files);
      else await say(...(await placed(text, { streamingBehavior, attachments: files, scope }))).then(spendScope);
      if (["plan", "table", "watch"].includes(byId("mode").value)) byId("mode").value = "agent";
    } catch (error) {
      input.value = text + input.value; // Nothing that was typed or attached is lost.
      attachments.unshift(...files);
      throw error;
    } finally {
      sending = false;
      drawAttachments();
      edited();
      if (!document.querySelector("dialog[open]")) input.focus();
    }
  }

  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (completes(event)) event.preventDefault();
    else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      submit(event.ctrlKey || event.metaKey ? "steer" : "followUp");
    }
  });
  // Esc first closes whatever is open.
  document.addEventListener("keydown", ({ key, defaultPrevented, isComposing }) => {
    const closes =
      defaultPrevented || isComposing || document.querySelector("dialog[open], :popover-open, #desk:not([hidden])");
    if (key === "Escape" && state.running && !closes) stop();
  });
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    submit("followUp");
  });
  byId("steer").addEventListener("click", () => submit("steer"));
  byId("stop").addEventListener("click", () => stop().then(() => input.focus()));
  input.addEventListener("input", edited);
  on("thread", drawButtons);
  on("setup", drawButtons);
  mountAttachments();
  input.value ||= sessionStorage.getItem("draft") ?? "";
  if (isRemote) for (const option of byId("mode").querySelectorAll("[value=harness], [value=watch]")) option.remove();
  const asked = new URLSearchParams(location.search).get("q")?.trim();
  if (asked) {
    input.value = asked;
    history.replaceState(null, "", location.pathname); // So that a reload does not ask again.
  }
  edited();
  input.focus();
  // A link on another site only fills the box, and no address runs a command.
  if (asked && "typed" in document.body.dataset && !asked.startsWith("/")) loadSetup().then(() => submit("followUp"));
}

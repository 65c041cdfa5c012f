// The box that a message is written in.

import { attachments, drawAttachments, mountAttachments } from "./attachments.js";
import { runCommand } from "./commands.js";
import { mountCompletion } from "./completion.js";
import { byId, fill, h } from "./dom.js";
import { say, stop } from "./session.js";
import { isRemote, loadSetup, on, state } from "./state.js";

/** @type {Record<string, string>} */
const MODE_COMMANDS = { plan: "/plan ", harness: "/run " };

export function mountComposer() {
  const input = byId("input");
  const completes = mountCompletion();
  let [sending, queued] = [false, ""];

  function drawButtons() {
    const hasText = Boolean(input.value.trim());
    byId("stop").hidden = !state.running;
    byId("steer").hidden = !(state.running && hasText);
    Object.assign(byId("send"), {
      hidden: state.running && !hasText,
      disabled: !hasText,
      ariaLabel: state.running ? "Queue" : "Send",
    });
    const idle = state.switches.webSearch ? "Ask anything" : "Ask anything (web search is off)";
    input.placeholder = state.running ? "Queue a follow-up, or steer" : idle;
    const waiting = [...state.queue.steering, ...state.queue.followUp];
    if (queued !== waiting.join("\n"))
      fill(byId("queue"), ...waiting.map((text) => h("li", { class: "chip" }, "Waiting:", h("span", {}, text))));
    queued = waiting.join("\n");
  }

  function edited() {
    input.style.height = "auto";
    input.style.height = `${input.scrollHeight}px`;
    sessionStorage.setItem("draft", input.value.slice(0, 100_000));
    drawButtons();
  }

  /** @param {string} streamingBehavior */
  async function submit(streamingBehavior) {
    const text = input.value.trim();
    if (!text || sending) return;
    const files = attachments.splice(0);
    [sending, input.value] = [true, ""];
    input.dispatchEvent(new Event("input"));
    try {
      // The mode goes into the text, so that editing or regenerating the message keeps it.
      const message = text.startsWith("/") ? text : (MODE_COMMANDS[byId("mode").value] ?? "") + text;
      if (await runCommand(text)) attachments.unshift(...files);
      else await say(message, { streamingBehavior, attachments: files });
      if (byId("mode").value === "plan") byId("mode").value = "agent";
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
    const closes = defaultPrevented || isComposing || document.querySelector("dialog[open], :popover-open");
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
  if (isRemote) byId("mode").querySelector("[value=harness]")?.remove();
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

// Slash commands that act on the session. Modes, prompts and skills go to the daemon as messages.

import { fork } from "./actions.js";
import { command } from "./api.js";
import { dialog, toast } from "./dialogs.js";
import { button, h } from "./dom.js";
import { open, sync } from "./session.js";
import { state, textOf } from "./state.js";

/** @type {Record<string, (reply: CommandReply) => unknown>} */
const SHOW = {
  session: ({ name }) => toast(`${name ?? "Not named yet"} (${state.sessionId})`),
  name: ({ name }) => open(state.sessionId).then(() => toast(name ? `This chat is “${name}”.` : "Try /name NAME.")),
  context: ({ usage }) =>
    toast(`${usage.tokens.toLocaleString()} of ${usage.contextWindow.toLocaleString()} tokens are used.`),
  "system-prompt": ({ systemPrompt }) => dialog("System prompt", [h("pre", {}, systemPrompt)]),
  compact: () => sync().then(() => toast("The conversation is summarised for the model. Every message is kept.")),
  export: ({ path }) => toast(`Written to ${path}`),
  reload: ({ diagnostics }) => toast(["Reloaded.", ...diagnostics].join(" ")),
  tree: ({ tree }) => showTree(tree.tree),
  branch: sync,
  fork: ({ newSessionId }) => open(newSessionId),
  clone: ({ newSessionId }) => open(newSessionId),
};

/** @param {Api.TreeNode[]} roots @param {string} move the command that a choice runs */
function showTree(roots, move = "tree") {
  const rows = [];
  const waiting = roots.map((node) => ({ node, depth: 0 })).reverse();
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { entry, children } = next.node;
    const mark = state.messages.some(({ id }) => id === entry.id) ? "●" : "○";
    const label = `${"\u2003".repeat(next.depth)}${mark} ${entry.message.role === "user" ? "You" : "Answer"}: ${entry.message.content.slice(0, 80)}`;
    rows.push(
      button(label, () => command(state.sessionId, move, entry.id).then(() => [element.close(), sync()]), "quiet"),
    );
    for (const node of children.toReversed()) waiting.push({ node, depth: next.depth + Number(children.length > 1) });
  }
  const element = dialog(
    move === "tree" ? "Go back to a message" : "Go to the branch of a message",
    [h("p", { class: "soft" }, "● is on the branch that you see."), h("div", { class: "tree" }, ...rows)],
    true,
  );
}

function chooseFork() {
  /** @param {Message} message */
  const row = (message) =>
    button(textOf(message).slice(0, 80), () => fork(message).then(() => element.close()), "quiet");
  const rows = state.messages.filter(({ role }) => role === "user").map(row);
  /** @type {HTMLDialogElement} */
  const element = dialog("Fork from before a message", [h("div", { class: "tree" }, ...rows)], true);
}

/** @param {string} text @returns {Promise<boolean>} whether it was a command */
export async function runCommand(text) {
  const [, name = "", args = ""] = text.match(/^\/(\S+)\s*(.*)$/s) ?? [];
  if (!Object.hasOwn(SHOW, name)) return false;
  if (!state.sessionId && name !== "reload") throw new Error(`/${name} acts on a chat. Ask something first.`);
  if (name === "fork" && !args) chooseFork();
  else if (name === "branch" && !args) showTree((await command(state.sessionId, "tree")).tree.tree, "branch");
  else await SHOW[name](await command(state.sessionId, name, args, state.model));
  return true;
}

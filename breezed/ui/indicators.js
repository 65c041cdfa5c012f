// What the page always shows: the title, where a turn runs, the kernel, and the context used.

import { command, get } from "./api.js";
import { isAtStart } from "./check.js";
import { toast } from "./dialogs.js";
import { byId, fill, glyph } from "./dom.js";
import { folderName } from "./folders.js";
import { chosenModel } from "./options.js";
import { asTitle, changed, isRemote, on, state, textOf } from "./state.js";

let asked = 0;

/** The daemon says who may see the text, from the very function that picks the models. */
async function drawWhere() {
  const [model, mine] = [chosenModel(), ++asked];
  if (!model) return;
  const {
    local,
    models,
    library,
    tools,
    verifier = "",
    searchServices = [],
    watches = 0,
  } = await get("chat/privacy", { model: state.pinnedModel || state.model });
  if (mine !== asked) return;
  if (verifier !== state.verifier) {
    state.verifier = verifier;
    changed("thread");
  }
  const cloud = models.filter((recipient) => !recipient.local).map(({ key }) => key);
  const web = state.switches.webSearch
    ? `Only search queries${tools ? ", calls of your tools" : ""} and page requests leave it.`
    : `Nothing leaves it, unless you use ${tools ? "a tool or " : ""}/search, start research, or check a text that has links.`;
  const what = library ? "Your messages, and passages from your folders," : "Your messages";
  const label = local ? "On this machine" : library ? "Cloud model, with your folders" : "Cloud model";
  const chip = fill(byId("where"), glyph(local ? "lock" : "cloud"), label);
  const who = local ? `Every model runs on this machine. ${web}` : `${what} can go to ${cloud.join(", ")}.`;
  const counted = watches > 1 ? `${watches} watches search` : "A watch searches";
  const title = [
    who,
    state.switches.webSearch && searchServices[0] && `Queries go to ${searchServices.join(", or else to ")}.`,
    watches && `${counted} unattended${state.switches.webSearch ? "" : ", once Web search is on again"}.`,
  ]
    .filter(Boolean)
    .join(" ");
  Object.assign(chip, { hidden: false, className: local ? "chip good" : "chip warn", title });
  const builtin =
    "No setup is needed: the built-in model is downloaded once, on your first question. For a stronger one, start Ollama or open Settings.";
  const unreachable = `${model.name} cannot be reached. Start its server, or choose another model.`;
  byId("welcome-note").textContent = model.provider === "builtin" ? builtin : model.available ? title : unreachable;
}

async function drawKernel() {
  if (isRemote) return;
  const { kernel } = await get("health");
  const shown = byId("mode").value === "harness" || !kernel.ok;
  const text = kernel.ok ? "Python ready" : "Python unavailable";
  Object.assign(byId("kernel"), {
    hidden: !shown,
    textContent: text,
    title: kernel.reason ?? "",
    className: kernel.ok ? "chip" : "chip warn",
  });
}

async function drawContext() {
  const asking = state.sessionId ? command(state.sessionId, "context", state.model) : undefined;
  const usage = (await asking?.catch(() => undefined))?.usage;
  const title =
    usage && `${usage.tokens.toLocaleString()} of ${usage.contextWindow.toLocaleString()} tokens of context used`;
  Object.assign(byId("context"), { hidden: !usage, value: usage?.percent ?? 0, title });
}

function drawTitle() {
  const chat = state.project ? `New chat in ${folderName(state.project)}` : "New chat";
  const fresh = isAtStart() ? "Check a text" : chat;
  const title = state.name || (state.messages[0] ? asTitle(textOf(state.messages[0])).slice(0, 80) : fresh);
  if (byId("title").textContent !== title) byId("title").textContent = title;
  const unread = state.watches.filter((watch) => watch.unread).length;
  document.title = (unread ? `(${unread}) ` : "") + (state.sessionId ? `${title} · breezed` : "breezed");
  byId("offline").hidden = state.online;
}

export function mountIndicators() {
  on("setup", drawWhere);
  byId("where").addEventListener("click", () => toast(byId("where").title));
  on("thread", drawTitle);
  on("settled", drawKernel);
  on("settled", drawContext);
  let mode = "agent";
  on("draft", () => {
    if (mode !== byId("mode").value) drawKernel();
    mode = byId("mode").value;
  });
}

// What the page always shows: the title, where a turn runs, the kernel, and the context used.

import { command, get } from "./api.js";
import { byId, fill, glyph } from "./dom.js";
import { chosenModel } from "./options.js";
import { on, state, textOf } from "./state.js";

const ANSWERING = ["default", "evidence", "thinking", "widgets", "vision"];

function drawWhere() {
  const model = chosenModel();
  if (!model) return;
  const overrides = Boolean(state.model || state.pinnedModel);
  const used = [
    model,
    ...state.catalog.roles.filter(({ role }) => role !== "verify" && !(overrides && ANSWERING.includes(role))),
  ];
  const cloud = [...new Set(used.filter(({ local }) => !local).map(({ key }) => key))];
  const web = state.switches.webSearch ? "Only search queries and page requests leave it." : "Nothing leaves it.";
  const chip = fill(
    byId("where"),
    glyph(cloud.length ? "cloud" : "lock"),
    cloud.length ? "Cloud model" : "On this machine",
  );
  const title = cloud.length
    ? `Your messages can go to ${cloud.join(", ")}.`
    : `Every model runs on this machine. ${web}`;
  Object.assign(chip, { hidden: false, className: cloud.length ? "chip warn" : "chip good", title });
  const builtin =
    "No setup is needed: the built-in model is downloaded once, on your first question. For a stronger one, start Ollama or open Settings.";
  const unreachable = `${model.name} cannot be reached. Start its server, or choose another model.`;
  byId("welcome-note").textContent = model.provider === "builtin" ? builtin : model.available ? title : unreachable;
}

async function drawKernel() {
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
  const { usage } = state.sessionId
    ? await command(state.sessionId, "context", state.model).catch(() => ({}))
    : { usage: undefined };
  const title =
    usage && `${usage.tokens.toLocaleString()} of ${usage.contextWindow.toLocaleString()} tokens of context used`;
  Object.assign(byId("context"), { hidden: !usage, value: usage?.percent ?? 0, title });
}

function drawTitle() {
  const title = state.name || (state.messages[0] ? textOf(state.messages[0]).slice(0, 80) : "New chat");
  if (byId("title").textContent !== title) byId("title").textContent = title;
  document.title = state.sessionId ? `${title} · breezed` : "breezed";
  byId("offline").hidden = state.online;
}

export function mountIndicators() {
  on("setup", drawWhere);
  on("thread", drawTitle);
  on("settled", drawKernel);
  on("settled", drawContext);
  byId("mode").addEventListener("change", drawKernel);
}

// What the page knows, and who to tell when it changes.

import { get, onChangeElsewhere, send } from "./api.js";
import { byId } from "./dom.js";

/** On a paired device, which can only ask and read history. */
export const isRemote = "remote" in document.body.dataset;

export const state = {
  sessionId: "",
  name: "",
  cwd: "", // The folder of the open chat, where that is known.
  project: "", // The folder of the next new chat, if it is not the usual one.
  /** @type {Message[]} */
  messages: [],
  running: false,
  status: "",
  online: true,
  queue: { steering: /** @type {string[]} */ ([]), followUp: /** @type {string[]} */ ([]) },
  /** @type {{ models: Model[], roles: RoleModel[], diagnostics: string[], selectedModelKey?: string, defaultThinkingLevel?: string }} */
  catalog: { models: [], roles: [], diagnostics: [] },
  switches: { webSearch: true, widgets: "auto", depth: "auto", library: true },
  /** @type {string[]} */
  backends: [],
  model: localStorage.getItem("model") ?? "",
  pinnedModel: "",
};

/** What a paired device has flipped. It cannot save that, so it sends it with each message. */
export const ownSwitches = {};

/** @typedef {"thread" | "history" | "setup" | "settled"} Topic */
const bus = new EventTarget();

/** @param {Topic} topic @param {() => unknown} listener */
export const on = (topic, listener) => bus.addEventListener(topic, listener);

/** @param {Topic} topic */
export const changed = (topic) => bus.dispatchEvent(new Event(topic));

export async function loadSetup() {
  const [settings, catalog] = await Promise.all([get(isRemote ? "device" : "chat/settings"), get("chat/models")]);
  Object.assign(state, {
    switches: { ...settings.switches, ...ownSwitches },
    backends: settings.searchBackends ?? [],
    catalog,
  });
  if (!state.catalog.models.some((model) => model.key === state.model)) state.model = "";
  changed("setup");
}

/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** A message must not overtake the switch that was flipped just before it, or go out if that failed. */
export const saved = () => saving;

/** What is shown afterwards is what the daemon has, whether or not it took the change. @param {Json} patch */
export async function saveSettings(patch) {
  if (isRemote) {
    Object.assign(state.switches, Object.assign(ownSwitches, patch.switches));
    state.catalog.defaultThinkingLevel = byId("thinking").value;
    return void changed("setup");
  }
  const mine = send("chat/settings", patch, "PATCH");
  saving = mine;
  try {
    await mine;
  } finally {
    if (saving === mine) saving = Promise.resolve();
    await loadSetup();
  }
}

// That the daemon is away is shown by the open chat, so a failure here needs no word.
onChangeElsewhere(() =>
  loadSetup().then(
    () => changed("history"),
    () => undefined,
  ),
);

/** @param {Message} message */
export const textOf = (message) => message.parts.find((part) => part.type === "text")?.text ?? "";

/** @param {Message} message @param {string[]} names */
export const toolsOf = (message, ...names) =>
  message.parts.filter((part) => names.includes(part.type.slice("tool-".length)));

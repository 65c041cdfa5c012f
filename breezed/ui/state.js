// What the page knows, and who to tell when it changes.

import { get, send } from "./api.js";
import { byId } from "./dom.js";

/** On a paired device, which can only ask and read history. */
export const isRemote = "remote" in document.body.dataset;

export const state = {
  sessionId: "",
  name: "",
  cwd: "", // The folder of the open chat, where that is known.
  project: "", // The folder of the next new chat, if it is not the usual one.
  workspace: "", // The usual one.
  /** @type {Message[]} */
  messages: [],
  running: false,
  status: "",
  online: true,
  /** @type {Omit<Api.Queue, "type">} */
  queue: { steering: [], followUp: [] },
  /** @type {Match | undefined} The place that a search of the history led to. */
  found: undefined,
  /** @type {Api.ModelList} */
  catalog: { models: [], roles: [], diagnostics: [] },
  /** @type {Api.Switches} */
  switches: { webSearch: true, widgets: "auto", depth: "auto", library: true },
  /** @type {Backend[]} */
  backends: [],
  /** @type {Watch[]} */
  watches: [],
  model: localStorage.getItem("model") ?? "",
  pinnedModel: "",
  verifier: "", // The model that can be asked to judge an answer.
  verifying: "", // The answer that it is judging.
};

/** @typedef {"thread" | "history" | "setup" | "settled" | "draft"} Topic */
const bus = new EventTarget();

/** @param {Topic} topic @param {() => unknown} listener */
export const on = (topic, listener) => bus.addEventListener(topic, listener);

/** Listen for as long as an element is in the page. @param {Element} element @param {Topic} topic
 * @param {() => unknown} listener */
export function whileShown(element, topic, listener) {
  const call = () => (element.isConnected ? listener() : bus.removeEventListener(topic, call));
  bus.addEventListener(topic, call);
}

/** @param {Topic} topic */
export const changed = (topic) => bus.dispatchEvent(new Event(topic));

let [asked, shown] = [0, 0];
/** @type {Choices["thinkingLevel"]} */
let ownThinking; // A paired device cannot save a setting, so it sends this with each message.

export async function loadSetup() {
  const mine = ++asked;
  const [settings, catalog] = await Promise.all([get(isRemote ? "device" : "chat/settings"), get("chat/models")]);
  if (mine < shown) return; // A later reply has overtaken it.
  shown = mine;
  Object.assign(state, {
    switches: settings.switches,
    backends: "searchBackends" in settings ? (settings.allSearchBackends ?? []) : [],
    catalog,
  });
  if (ownThinking) state.catalog.defaultThinkingLevel = ownThinking;
  changed("setup");
}

export const thinkingLevel = () => /** @type {Choices["thinkingLevel"]} */ (byId("thinking").value || undefined);

/** @param {string} key empty leaves the choice to the roles */
export function pickModel(key) {
  state.model = key;
  localStorage.setItem("model", key);
  changed("setup");
}

/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** A message must not overtake the switch that was flipped just before it, or go out if that failed. */
export const saved = () => saving;

/** What is shown afterwards is what the daemon has, whether or not it took the change. @param {Api.SettingsPatch} patch */
export async function saveSettings(patch) {
  if (isRemote && !patch.switches) {
    ownThinking = thinkingLevel();
    return loadSetup();
  }
  const mine = send(isRemote ? "device" : "chat/settings", patch, "PATCH");
  saving = mine;
  try {
    await mine;
  } finally {
    if (saving === mine) saving = Promise.resolve();
    await loadSetup();
  }
}

/** @param {Message} message */
export const textOf = (message) => message.parts.find((part) => part.type === "text")?.text ?? "";

/** A chat's first message, as its name until it has one. @param {string} text */
export const asTitle = (text) => text.replace(/^\/(plan|run|search)\s+/, "");

/** @template {string} Name @param {Message} message @param {Name[]} names */
export const toolsOf = (message, ...names) =>
  /** @type {ToolPart<Name>[]} */ (message.parts.filter((part) => names.some((name) => part.type === `tool-${name}`)));

/** @param {Message} [message] @returns {Found | undefined} */
export const foundIn = (message) => message && toolsOf(message, "Sources")[0]?.output;

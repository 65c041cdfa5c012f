// Settings: model servers, search services, their keys, and logging in.

import { get, send } from "./api.js";
import { confirmWith } from "./dialogs.js";
import { button, fill, h, link } from "./dom.js";
import { loadSetup, state, whileShown } from "./state.js";

const POLL_MS = 1000;
const KEY_STAYS_BEHIND = "A key goes only to the address that it was saved for. Enter it again, or none is sent.";

/** @type {Record<string, () => Child[]>} */
const FIRST_STEPS = {
  tavily: () => [link("https://app.tavily.com", "Get a free key"), ", for 1,000 searches a month, and paste it above."],
  searxng: () => ["Your own server needs no key. It must have json among its search.formats."],
};

/** @type {Record<string, string>} */
export const ORIGINS = {
  environment: "from the environment",
  saved: "saved here",
  file: "from the config file",
  detected: "found on this machine",
  default: "the default",
};

/** @param {string} label @param {Parameters<typeof h>[1]} attributes */
const field = (label, attributes) => h("label", {}, label, h("input", { autocomplete: "off", ...attributes }));

/** @param {(values: Record<string, FormDataEntryValue>) => Promise<unknown>} action @param {Child[]} children */
function form(action, ...children) {
  const submit = () => {
    return action(Object.fromEntries(new FormData(element)));
  };
  /** @type {HTMLFormElement} */
  const element = h("form", { submit }, ...children);
  return element;
}

/** @param {Api.SaveProvider} given @param {Record<string, FormDataEntryValue>} values a form's */
const save = (given, { models = "", ...values }) =>
  send("chat/providers", {
    ...values,
    ...given,
    models: String(models)
      .split(/[\s,]+/)
      .filter(Boolean),
  });

/** @param {string} [value] */
const modelsField = (value) => field("Model names, if it does not list them", { name: "models", value });

/** @param {HTMLElement} panel @param {string} kind "model" or "search" @param {string} [wanted] one to open */
export async function drawProviders(panel, kind, wanted) {
  /** @type {Provider[]} */
  const all = (await get("chat/providers")).providers;
  const own = all
    .filter((provider) => provider.kind === kind && provider.id !== "builtin")
    .sort((a, b) => Number(b.isConfigured) - Number(a.isConfigured));
  const list = h("div", {}, ...own.map((provider) => entry(provider, provider.id === wanted)));
  /** @param {Record<string, FormDataEntryValue>} values */
  const addServer = async (values) => {
    const { providers } = await save({ providerId: "server", createOccInstance: true }, values);
    add.reset();
    adding.open = false;
    await redraw(list.appendChild(h("div")), providers[providers.length - 1].id);
  };
  const add = form(
    addServer,
    field("Name", { name: "displayName", required: true }),
    field("Address", { name: "baseUrl", type: "url", required: true, placeholder: "http://127.0.0.1:8000/v1" }),
    field("Key, if it needs one", { name: "apiKey", type: "password" }),
    modelsField(),
    h("div", {}, h("button", { class: "primary" }, "Add")),
  );
  const adding = h("details", { class: "provider" }, h("summary", {}, "Add an OpenAI-compatible server"), add);
  fill(panel, list, kind === "model" && adding);
  /** @type {HTMLElement | null} */ (list.querySelector("[open] [name=apiKey]"))?.focus();
}

/** Only this one is drawn anew, so that what is half typed in another stays. Then it is tested.
 * @param {HTMLElement} old @param {string} id */
async function redraw(old, id) {
  /** @type {Provider | undefined} */
  const provider = (await get("chat/providers")).providers.find((/** @type {Provider} */ other) => other.id === id);
  const fresh = provider && entry(provider, true);
  const neighbour = old.previousElementSibling ?? old.nextElementSibling;
  old.replaceWith(fresh ?? "");
  (fresh ?? neighbour)?.querySelector("summary")?.focus();
  if (fresh && provider.isConfigured) await test(fresh, id);
  await loadSetup();
}

/** @param {HTMLElement} element @param {string} providerId */
async function test(element, providerId) {
  const [chip, result] = [element.querySelector(".chip"), element.querySelector("[role=status]")];
  /** @param {string} label @param {string} style @param {string} text */
  const show = (label, style, text) => {
    Object.assign(chip ?? {}, { textContent: label, className: `chip ${style}` });
    Object.assign(result ?? {}, { textContent: text, className: style === "warn" ? "failed" : "" });
  };
  show("Testing…", "", "");
  await send("chat/providers/test", { providerId }).then(
    ({ message, isPartial }) => (isPartial ? show("Reachable", "", message) : show("Works", "good", message)),
    ({ message }) => show("Saved, but failing", "warn", message),
  );
}

/** @param {Provider} provider @returns {HTMLElement} */
function entry(provider, open = false) {
  const { id: providerId, keyOrigin, urlOrigin = "default", isConfigured, envVarName, baseUrl } = provider;
  const result = h("div", { role: "status" });
  const again = () => redraw(element, providerId);
  const offNote = h("p", { class: "note notice" }, "Switch it on above too, or it will not be used.");
  const drawOffNote = () => {
    offNote.hidden = provider.kind !== "search" || state.backends.some((name) => name === providerId);
  };
  drawOffNote();
  whileShown(offNote, "setup", drawOffNote);
  const keyHint = envVarName ? `Key (or set ${envVarName})` : "Key, if it needs one";
  const key = field(keyOrigin ? `Key (${ORIGINS[keyOrigin]})` : keyHint, {
    name: "apiKey",
    type: "password",
    placeholder: keyOrigin && "Unchanged",
  });
  const keyNote = h("p", { class: "note notice", hidden: true }, KEY_STAYS_BEHIND);
  /** @param {{ target: HTMLInputElement }} event */
  const input = ({ target }) => {
    if (!keyOrigin) return;
    keyNote.hidden = target.value.replace(/\/+$/, "") === baseUrl;
    key.querySelector("input")?.setAttribute("placeholder", keyNote.hidden ? "Unchanged" : "");
  };
  const warning = h("p", {}, "Its key, and every role that uses it, go too.");
  const remove = () => send("chat/providers", { providerId }, "DELETE").finally(again);
  const settings = form(
    (values) => save({ providerId }, values).then(again),
    field(`Address (${ORIGINS[urlOrigin]})`, { name: "baseUrl", type: "url", value: baseUrl, required: true, input }),
    key,
    keyNote,
    offNote,
    !isConfigured && providerId in FIRST_STEPS && h("p", { class: "soft" }, ...FIRST_STEPS[providerId]()),
    provider.kind === "model" && modelsField(provider.modelIds?.join(", ")),
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, "Save"),
      provider.supportsOAuth && button("Log in instead", () => logIn(providerId, result, again)),
      isConfigured && button("Test", () => test(element, providerId)),
      isConfigured && button("Remove", () => confirmWith("Remove it?", warning, "Remove", remove, "danger"), "danger"),
    ),
  );
  const summary = h("summary", {}, provider.name, isConfigured && h("span", { class: "chip" }, "Configured"));
  const element = h("details", { class: "provider", open }, summary, settings, result);
  return element;
}

/** @param {string} providerId @param {HTMLElement} place @param {() => Promise<unknown>} redraw */
async function logIn(providerId, place, redraw) {
  let login = await send("chat/providers/oauth", { providerId });
  /** @param {Partial<Api.LoginRequest>} fields */
  const step = (fields) => send("chat/providers/oauth", { providerId, loginId: login.loginId, ...fields });
  const buttons = h(
    "div",
    { class: "row" },
    h("button", {}, "Finish"),
    button("Cancel", () => step({ cancel: true })),
  );
  const paste = form(step, field(login.prompt?.message ?? "", { name: "promptAnswer", required: true }), buttons);
  fill(place, h("p", {}, link(login.authUrl ?? "", "Open the login page"), `. ${login.instructions}`), paste);
  while (login.status === "waiting" && place.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    login = await step({});
  }
  if (login.status === "success") await redraw();
  else place.textContent = login.error ?? "";
}

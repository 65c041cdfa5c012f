// Settings: model servers, search services, their keys, and logging in.

import { get, send } from "./api.js";
import { confirmWith } from "./dialogs.js";
import { button, fill, h, link } from "./dom.js";
import { loadSetup } from "./state.js";

const POLL_MS = 1000;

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
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    return action(Object.fromEntries(new FormData(element)));
  };
  /** @type {HTMLFormElement} */
  const element = h("form", { submit }, ...children);
  return element;
}

/** @param {HTMLElement} panel @param {string} kind "model" or "search" */
export async function drawProviders(panel, kind, opened = "") {
  /** @type {Provider[]} */
  const all = (await get("chat/providers")).providers;
  /** @param {string} id */
  const redraw = (id) => Promise.all([drawProviders(panel, kind, id), loadSetup()]);
  const own = all
    .filter((provider) => provider.kind === kind)
    .sort((a, b) => Number(b.isConfigured) - Number(a.isConfigured));
  const add = form(
    (values) =>
      send("chat/providers", { ...values, providerId: "server", createOccInstance: true }).then(({ providers }) =>
        redraw(providers.at(-1).id),
      ),
    field("Name", { name: "displayName", required: true }),
    field("Address", { name: "baseUrl", type: "url", required: true, placeholder: "http://127.0.0.1:8000/v1" }),
    field("Key, if it needs one", { name: "apiKey", type: "password" }),
    h("div", {}, h("button", { class: "primary" }, "Add")),
  );
  fill(
    panel,
    ...own.map((provider) => entry(provider, provider.id === opened, () => redraw(provider.id))),
    kind === "model" && h("details", { class: "provider" }, h("summary", {}, "Add an OpenAI-compatible server"), add),
  );
  /** @type {HTMLElement | null} */ (panel.querySelector("[open] summary"))?.focus();
}

/** @param {Provider} provider @param {boolean} open @param {() => Promise<unknown>} redraw */
function entry(provider, open, redraw) {
  const { id: providerId, keyOrigin, urlOrigin = "default", isConfigured, envVarName } = provider;
  const result = h("div", { role: "status" });
  const discover = async () => {
    /** @type {Model[]} */
    const models = (await send("chat/models/discover", { providerId })).models;
    result.textContent = `${models.length} models: ${models
      .slice(0, 12)
      .map(({ id }) => id)
      .join(", ")}${models.length > 12 ? "…" : ""}`;
    await loadSetup();
  };
  const keyLabel = keyOrigin
    ? `Key (${ORIGINS[keyOrigin]})`
    : envVarName
      ? `Key (or set ${envVarName})`
      : "Key, if it needs one";
  const settings = form(
    (values) => send("chat/providers", { providerId, ...values }).then(redraw),
    field(`Address (${ORIGINS[urlOrigin]})`, { name: "baseUrl", type: "url", value: provider.baseUrl, required: true }),
    field(keyLabel, { name: "apiKey", type: "password", placeholder: keyOrigin && "Unchanged" }),
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, "Save"),
      provider.supportsOAuth && button("Log in instead", () => logIn(providerId, result, redraw)),
      isConfigured && provider.kind === "model" && button("Find models", discover),
      isConfigured &&
        button(
          "Remove",
          () =>
            confirmWith(
              "Remove it?",
              h("p", {}, "Its key, and every role that uses it, go too."),
              "Remove",
              () => send("chat/providers", { providerId }, "DELETE").then(redraw),
              "danger",
            ),
          "danger",
        ),
    ),
  );
  const summary = h("summary", {}, provider.name, isConfigured && h("span", { class: "chip" }, "Configured"));
  return h("details", { class: "provider", open }, summary, settings, result);
}

/** @param {string} providerId @param {HTMLElement} place @param {() => Promise<unknown>} redraw */
async function logIn(providerId, place, redraw) {
  let login = await send("chat/providers/oauth", { providerId });
  /** @param {object} fields */
  const step = (fields) => send("chat/providers/oauth", { providerId, loginId: login.loginId, ...fields });
  const buttons = h(
    "div",
    { class: "row" },
    h("button", {}, "Finish"),
    button("Cancel", () => step({ cancel: true })),
  );
  const paste = form(step, field(login.prompt.message, { name: "promptAnswer", required: true }), buttons);
  fill(place, h("p", {}, link(login.authUrl, "Open the login page"), `. ${login.instructions}`), paste);
  while (login.status === "waiting" && place.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    login = await step({});
  }
  if (login.status === "success") await redraw();
  else place.textContent = login.error ?? "";
}

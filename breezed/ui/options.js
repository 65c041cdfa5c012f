// The composer's choices: the model, thinking, and the remembered switches.

import { byId, fill, h, place } from "./dom.js";
import { changed, on, pickModel, saveSettings, state } from "./state.js";

/** The listed models, and the chosen one even if its server is down and lists nothing. To drop that choice would
 * send the chat to the default model, which may be in a cloud. @param {string} chosen @returns {Model[]} */
function modelsWith(chosen) {
  const { models } = state.catalog;
  if (!chosen || models.some(({ key }) => key === chosen)) return models;
  const [provider, ...rest] = chosen.split("/");
  const id = rest.join("/");
  return [
    ...models,
    { key: chosen, provider, id, name: id, available: false, local: true, reasoning: false, input: [] },
  ];
}

/** Options for every model, grouped by provider. @param {string} chosen */
export function modelOptions(chosen) {
  return [...Map.groupBy(modelsWith(chosen), (model) => model.providerName ?? model.provider)].map(
    ([label, models]) => {
      const options = models.map(({ key, name, available, local }) =>
        h(
          "option",
          { value: key, selected: key === chosen },
          name + (available ? "" : " (unreachable)") + (local ? "" : " (cloud)"),
        ),
      );
      return h("optgroup", { label }, ...options);
    },
  );
}

export function chosenModel() {
  const chosen = state.pinnedModel || state.model || state.catalog.selectedModelKey || "";
  return modelsWith(chosen).find(({ key }) => key === chosen);
}

function draw() {
  const model = chosenModel();
  const usual = state.catalog.models.find(({ key }) => key === state.catalog.selectedModelKey);
  const automatic = h("option", { value: "" }, usual ? `Automatic (${usual.name})` : "Automatic");
  const choices = modelOptions(state.pinnedModel || state.model);
  fill(byId("model"), automatic, ...choices).disabled = Boolean(state.pinnedModel);
  const thinker = state.catalog.models.find(({ key }) =>
    state.catalog.roles.some((role) => role.role === "thinking" && role.key === key),
  );
  const levels = model?.thinkingLevels ?? thinker?.thinkingLevels ?? ["off"];
  const options = levels.map((value) =>
    h(
      "option",
      { value, selected: value === state.catalog.defaultThinkingLevel },
      value[0].toUpperCase() + value.slice(1),
    ),
  );
  fill(byId("thinking"), ...options).disabled = levels.length < 2;
  for (const [id, checked] of Object.entries({
    "web-search": state.switches.webSearch,
    library: state.switches.library,
  }))
    Object.assign(byId(id), { checked, ariaChecked: String(checked) });
  byId("widgets").value = state.switches.widgets;
  byId("depth").value = state.switches.depth;
}

export function mountOptions() {
  /** @param {string} id @param {(input: HTMLInputElement) => unknown} action */
  const onChange = (id, action) => byId(id).addEventListener("change", () => action(byId(id)));
  /** @param {Partial<Record<keyof Api.Switches, unknown>>} switches */
  const flip = (switches) => saveSettings({ switches });
  onChange("web-search", ({ checked }) => flip({ webSearch: checked }));
  onChange("library", ({ checked }) => flip({ library: checked }));
  onChange("widgets", ({ value }) => flip({ widgets: value }));
  onChange("depth", ({ value }) => flip({ depth: value }));
  onChange("thinking", ({ value }) => saveSettings({ settings: { defaultThinkingLevel: value } }));
  onChange("model", ({ value }) => pickModel(value));
  byId("options").addEventListener("toggle", () => place(byId("options"), byId("open-options"), true));
  on("setup", draw);
  let pinned = "";
  on("thread", () => {
    if (pinned !== state.pinnedModel) changed("setup");
    pinned = state.pinnedModel;
  });
}

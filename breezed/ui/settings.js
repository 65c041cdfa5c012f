// The settings dialog: the model for each role, providers, search, and what else breezed is connected to.

import { drawDevices } from "./devices.js";
import { dialog } from "./dialogs.js";
import { button, fill, h, iconButton } from "./dom.js";
import { libraryPanel } from "./library.js";
import { drawMemory } from "./notes.js";
import { modelOptions } from "./options.js";
import { drawProviders, ORIGINS } from "./providers.js";
import { editScope } from "./scope.js";
import { drawServers } from "./servers.js";
import { loadSetup, on, pickModel, saveSettings, state } from "./state.js";

const ROLES = {
  default: ["Default", "Does all that no other role does"],
  acquire: ["Deciding", "Chooses what to search for; a small model will do"],
  evidence: ["With sources", "Answers from pages and attachments"],
  thinking: ["Thinking", "Answers when thinking is on"],
  widgets: ["Widgets", "Answers with charts and tables"],
  vision: ["Images", "Answers when an image is attached"],
  summary: ["Summaries", "Writes titles, and shortens long chats"],
  verify: ["Second opinion", "Judges the sentences that the checks are unsure of"],
};
/** @type {Record<Backend, string>} */
const BACKENDS = {
  tavily: "Tavily",
  brave: "Brave Search",
  searxng: "SearXNG",
  duckduckgo: "DuckDuckGo",
  "tavily-keyless": "Tavily without a key",
  wikipedia: "Wikipedia",
};
/** @type {Record<string, string>} */
const NEEDS = { tavily: "a key", brave: "a key", searxng: "an address" };

const [roles, backends] = [h("div"), h("div")];
let drawn = "";

/** Redraw, and give the focus back to the control that had it. */
function draw() {
  const key = JSON.stringify([state.catalog, state.backends, state.model]);
  const isStale =
    [...backends.querySelectorAll("input")].some((box) => box.checked !== box.defaultChecked) ||
    [...roles.querySelectorAll("option")].some((option) => option.value && option.selected !== option.defaultSelected);
  if (key === drawn && !isStale) return; // An open list of options would close.
  drawn = key;
  const label = document.activeElement?.ariaLabel;
  fill(
    roles,
    ...state.catalog.diagnostics.map((text) => h("p", { class: "note failed" }, text)),
    Boolean(state.model) &&
      h(
        "p",
        { class: "note notice" },
        `${state.model} is picked in the message box, and answers in place of these.`,
        button("Use these", () => pickModel("")),
      ),
    ...Object.entries(ROLES).map(roleRow),
  );
  fill(
    backends,
    ...[...new Set([...state.backends, .../** @type {Backend[]} */ (Object.keys(BACKENDS))])].map(backendRow),
  );
  const controls = [roles, backends].flatMap((panel) => [...panel.querySelectorAll("select, input, button")]);
  const same = controls.find((control) => label && control.ariaLabel === label);
  /** @type {HTMLElement | null | undefined} */ (same?.matches(":disabled") ? same.nextElementSibling : same)?.focus();
}

/** @param {[string, string[]]} entry */
function roleRow([role, [name, purpose]]) {
  const set = state.catalog.roles.find((other) => other.role === role && other.origin !== "detected");
  const unset = h("option", { value: "" }, { default: "Automatic", verify: "None" }[role] ?? "Same as default");
  const change = () => saveSettings({ roles: { [role]: select.value || null } });
  /** @type {HTMLSelectElement} */
  const select = h("select", { "aria-label": `${name} model`, change }, unset, ...modelOptions(set?.key ?? ""));
  return h(
    "div",
    { class: "setting role" },
    h("span", {}, name, h("small", {}, purpose, set && ` · ${ORIGINS[set.origin]}`)),
    select,
  );
}

/** @param {Backend} name @param {number} at */
function backendRow(name, at) {
  const [used, others] = [state.backends.includes(name), state.backends.filter((other) => other !== name)];
  const change = () => saveSettings({ searchBackends: used ? others : [...others, name] });
  const raise = () => saveSettings({ searchBackends: others.toSpliced(at - 1, 0, name) });
  return h(
    "div",
    { class: "setting" },
    h("span", {}, BACKENDS[name], NEEDS[name] && h("small", {}, `Only once it has ${NEEDS[name]}, below`)),
    iconButton("up", `Try ${BACKENDS[name]} earlier`, raise, !used || at === 0),
    h("input", { type: "checkbox", role: "switch", "aria-label": `Use ${BACKENDS[name]}`, checked: used, change }),
  );
}

/** @param {string} first the tab to show @param {string} [service] a search service, to open at the field for its key */
export async function openSettings(first = "Models", service = undefined) {
  const [models, services, memory, servers, devices] = Array.from({ length: 5 }, () => h("div"));
  const order = h(
    "p",
    { class: "soft" },
    "Each search tries these in order, and skips any that lacks its key or address.",
  );
  const panels = Object.entries({
    Models: [roles],
    Providers: [models],
    Search: [
      order,
      backends,
      h("h3", {}, "Keys and addresses"),
      services,
      h(
        "p",
        {},
        button("Where to look…", () => editScope("always")),
      ),
    ],
    Library: libraryPanel(),
    Memory: [memory],
    Tools: [servers],
    Devices: [devices],
  });
  const tabs = panels.map(([name]) =>
    h("button", { type: "button", role: "tab", "aria-selected": String(name === first) }, name),
  );
  const bodies = panels.map(([name, content]) =>
    h("div", { role: "tabpanel", "aria-label": name, hidden: name !== first }, ...content),
  );
  dialog("Settings", [h("div", { class: "tabs" }, h("div", { role: "tablist" }, ...tabs), ...bodies)], true);
  await Promise.all([
    loadSetup(),
    drawProviders(models, "model"),
    drawProviders(services, "search", service),
    drawMemory(memory),
    drawServers(servers),
    drawDevices(devices),
  ]);
}

on("setup", draw);

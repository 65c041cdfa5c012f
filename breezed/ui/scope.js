// Where on the web breezed looks: for the next message, in a project, or always.

import { get, send } from "./api.js";
import { confirmWith, toast } from "./dialogs.js";
import { button, byId, fill, glyph, h, iconButton } from "./dom.js";
import { draftOf, update } from "./draft.js";
import { folderName } from "./folders.js";
import { changed, isRemote, on, state } from "./state.js";

const NAMED_SITES = 2;
/** @type {Api.Scopes | undefined} */
let standing;
let [drawn, loadedFor] = ["", ""];

/** Empty for one that limits nothing. @param {Scope} scope */
export function inWords({ only = [], never = [], after, before }) {
  /** @param {string[]} sites */
  const listed = (sites) =>
    sites.slice(0, NAMED_SITES).join(", ") + (sites[NAMED_SITES] ? ` and ${sites.length - NAMED_SITES} more` : "");
  /** @param {string} edge */
  const day = (edge) => edge.replace(/^(\d+)d$/, "$1 days ago");
  const parts = [only[0] && `only ${listed(only)}`, never[0] && `never ${listed(never)}`];
  return [...parts, after && `from ${day(after)}`, before && `until ${day(before)}`].filter(Boolean).join("; ");
}

/** @param {string} site */
export async function neverUse(site) {
  await send("scope/never", { site });
  toast(`${site} will not be used again. To undo that, open “Where to look” in the answer options.`);
}

/** @param {Scope} scope */
function fields({ only = [], never = [], after = "", before = "" }) {
  /** @param {string} value @param {string} placeholder */
  const input = (value, placeholder) => h("input", { value, placeholder, autocapitalize: "none", spellcheck: "false" });
  const inputs = [
    input(only.join(", "), "example.org, .gov"),
    input(never.join(", "), "example.com"),
    input(after, "2026-03-31, or 30d"),
    input(before, "2026-12-31"),
  ];
  const labels = ["Only these sites", "Never these sites", "From", "Until"];
  const [allowed, banned, ...dates] = inputs.map((own, at) => h("label", {}, labels[at], own));
  return {
    element: h("div", { class: "limits" }, allowed, banned, h("div", {}, ...dates)),
    isEdited: () => inputs.some((own) => own.value !== own.defaultValue),
    /** @returns {Scope} */
    typed: () => ({
      only: [inputs[0].value],
      never: [inputs[1].value],
      after: inputs[2].value,
      before: inputs[3].value,
    }),
  };
}

/** @param {"message" | "project" | "always"} first */
export async function editScope(first = "message") {
  const [cwd, draft] = [state.cwd, draftOf()];
  const saved = isRemote ? undefined : await get("scope", { cwd });
  const levels = [
    { value: "message", label: "The next message", scope: draft.scope ?? {} },
    { value: "project", label: `Every chat in ${folderName(cwd)}`, scope: saved?.project },
    { value: "always", label: "Always", scope: saved?.always },
  ].flatMap(({ scope, ...level }) => (scope ? [{ ...level, scope, ...fields(scope) }] : []));
  const change = () => {
    for (const { value, element } of levels) element.hidden = value !== choice.value;
  };
  const options = levels.map(({ value, label }) => h("option", { value, selected: value === first }, label));
  /** @type {HTMLSelectElement} */
  const choice = h("select", { change }, ...options);
  change();
  async function save() {
    const edited = levels.filter((level) => level.isEdited());
    const tidy = [];
    for (const level of edited) {
      choice.value = level.value; // So that an error is shown beside its cause, and nothing is half saved.
      change();
      tidy.push(await send("scope/tidy", level.typed()));
    }
    for (const [at, level] of edited.entries()) {
      if (level.value === "message") update(draft, { scope: inWords(tidy[at]) ? tidy[at] : undefined });
      else
        await send("scope", {
          scope: tidy[at],
          cwd: level.value === "project" ? cwd : undefined,
          replaces: level.scope,
        });
      level.scope = tidy[at];
    }
    changed("setup");
  }
  const inFile = saved && inWords(saved.configFile);
  const about =
    "A page must be within all of these. A site covers its subdomains, and a page with no date is kept and marked.";
  const content = h(
    "div",
    { class: "limits" },
    h("label", {}, "For", choice),
    ...levels.map(({ element }) => element),
    h("p", { class: "soft" }, about, inFile && ` The config file adds: ${inFile}.`),
  );
  confirmWith("Where to look", content, "Save", save);
  content.querySelector("div:not([hidden]) > label > input")?.closest("label")?.focus();
}

function draw() {
  const own = inWords(draftOf().scope ?? {});
  /** @type {["project" | "always", string, Scope | undefined][]} */
  const levels = [
    ["project", "Project", standing?.project],
    ["always", "Always", standing?.always],
    ["always", "Config file", standing?.configFile],
  ];
  // A list of banned sites would be on show for ever, and is seldom why nothing was found.
  const narrowing = levels.flatMap(([level, name, scope]) => {
    const words = inWords({ ...scope, never: [] });
    return words ? [{ level, text: `${name}: ${words}` }] : [];
  });
  const key = JSON.stringify([own, narrowing]);
  if (key === drawn) return;
  drawn = key;
  const clear = () => [update(draftOf(), { scope: undefined }), byId("input").focus()];
  fill(
    byId("scope"),
    own &&
      h("li", { class: "chip good" }, glyph("search"), h("span", {}, own), iconButton("close", "Look anywhere", clear)),
    ...narrowing.map(({ level, text }) =>
      h(
        "li",
        {},
        button(text, () => editScope(level), "chip"),
      ),
    ),
  );
}

async function load() {
  const cwd = state.cwd;
  loadedFor = cwd;
  const loaded = isRemote ? undefined : await get("scope", { cwd }).catch(() => undefined);
  if (cwd === state.cwd) standing = loaded;
  draw();
}

export function mountScope() {
  byId("open-scope").addEventListener("click", () => [byId("options").hidePopover(), editScope()]);
  on("setup", load);
  on("draft", draw);
  on("thread", () => (loadedFor === state.cwd ? draw() : load()));
}

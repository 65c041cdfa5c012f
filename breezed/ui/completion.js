// Suggestions in the composer: commands after "/", workspace files after "@".

import { get } from "./api.js";
import { attachFromFolder } from "./attachments.js";
import { byId, fill, h } from "./dom.js";
import { isRemote, state } from "./state.js";

const SHOWN = 8;

/** @typedef {{ label: string, note?: string, file?: FileNode }} Suggestion */
/** @type {(nodes: FileNode[]) => FileNode[]} */
const filesIn = (nodes) => nodes.flatMap((node) => (node.children ? filesIn(node.children) : [node]));

const files = async () => filesIn((await get("workspace/tree", { cwd: state.cwd })).nodes);

let toldOfMissing = "";

/** Attach what the text names in full, as "@notes/plan.txt". @param {string} text
 * @param {import("./draft.js").Draft} draft */
export async function attachMentioned(text, draft) {
  if (isRemote || !/(^|\s)@\S/.test(text)) return;
  const after = text.split(/(?:^|\s)@/).slice(1);
  /** @param {string} rest @param {string} path */
  const names = (rest, path) => rest.startsWith(path) && /^([.,;:!?)]*(\s|$))/.test(rest.slice(path.length));
  const paths = (await files()).map(({ path }) => path).filter((path) => after.some((rest) => names(rest, path)));
  const missing = after
    .filter((rest) => !paths.some((path) => names(rest, path)))
    .flatMap((rest) => rest.match(/^\S*[./][\p{L}\p{N}]+/u) ?? []);
  // It may be no file's name at all, as in "@types/node". So it holds the message back only once.
  if (missing.length && toldOfMissing !== text) {
    toldOfMissing = text;
    throw new Error(`This chat's folder lists no ${missing.join(" or ")}. Correct that, or send again to go without.`);
  }
  for (const path of paths) if (!draft.files.some(({ name }) => name === path)) await attachFromFolder(path, draft);
}

/** @param {string} sign @returns {Promise<Suggestion[]>} */
async function load(sign) {
  if (sign === "@") return (await files()).map((file) => ({ label: file.path, file }));
  /** @type {Command[]} */
  const commands = (await get("chat/commands", { cwd: state.cwd })).commands;
  return commands.map(({ name, argumentHint, description }) => ({
    label: `/${name}`,
    note: [argumentHint, description].filter(Boolean).join(" · "),
  }));
}

/** @returns {(event: KeyboardEvent) => boolean} handles a key, and says whether it did */
export function mountCompletion() {
  const [input, list] = [byId("input"), byId("completions")];
  /** @type {Suggestion[]} */
  let shown = [];
  /** @type {{ sign: string, all: Promise<Suggestion[]> } | undefined} */
  let loaded;
  let [active, wasMoved] = [0, false];
  const typed = () =>
    input.value.slice(0, input.selectionStart ?? 0).match(/^\/\S*$|(?<=^|\s)@(?!\s)[^@\n]{0,200}$/)?.[0] ?? "";

  /** @param {Suggestion[]} suggestions */
  function draw(suggestions, at = 0) {
    [shown, active] = [suggestions, at];
    list.hidden = !shown.length;
    const rows = shown.map((item, n) => {
      const about = { role: "option", id: `option-${n}`, "aria-selected": String(n === active) };
      return h(
        "div",
        { ...about, mousedown: (event) => [event.preventDefault(), accept(item)] },
        item.label,
        h("small", {}, item.note),
      );
    });
    fill(list, ...rows);
    rows[active]?.scrollIntoView({ block: "nearest" });
    if (shown.length) input.setAttribute("aria-activedescendant", `option-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  /** @param {Suggestion} item */
  function accept({ label, file }) {
    const end = input.selectionStart ?? 0;
    input.setRangeText(`${label} `, end - typed().length, end, "end");
    if (file) attachFromFolder(file.path);
    input.dispatchEvent(new Event("input"));
  }

  input.addEventListener("blur", () => draw([]));
  input.addEventListener("input", async () => {
    const word = typed();
    wasMoved = false;
    if (!word || isRemote) {
      loaded = undefined;
      return draw([]);
    }
    if (loaded?.sign !== word[0]) loaded = { sign: word[0], all: load(word[0]) };
    const wanted = word.replace("@", "").toLowerCase();
    const matches = (await loaded.all).filter(({ label }) => label.toLowerCase().includes(wanted));
    if (typed() === word) draw(word[0] === "/" ? matches : matches.slice(0, SHOWN));
  });

  /** "@john" may be a name, so Enter attaches a file only once it was picked, or typed in full. */
  function completesOnEnter() {
    const { label, file } = shown[active];
    return file ? wasMoved || typed() === `@${label}` : label !== input.value;
  }

  return ({ key }) => {
    if (key.startsWith("Arrow")) wasMoved = true;
    if (!shown.length || (key === "Enter" && !completesOnEnter())) return false;
    if (key === "ArrowDown" || key === "ArrowUp")
      draw(shown, (active + (key === "ArrowDown" ? 1 : shown.length - 1)) % shown.length);
    else if (key === "Enter" || key === "Tab") accept(shown[active]);
    else if (key === "Escape") draw([]);
    else return false;
    return true;
  };
}

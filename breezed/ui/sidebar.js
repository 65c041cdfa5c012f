// History: search, open, rename, fork, export and delete. Chats of another folder than the usual one are a project.

import { command, deleteSession, get } from "./api.js";
import { confirmWith, menu } from "./dialogs.js";
import { button, byId, fill, glyph, h, iconButton } from "./dom.js";
import { discardDraft } from "./draft.js";
import { folderName, pickFolder } from "./folders.js";
import { editInstructions } from "./notes.js";
import { open, openNewChat, sync } from "./session.js";
import { asTitle, changed, isRemote, on, state } from "./state.js";
import { badge, loadWatches } from "./watches.js";

const PAGE = 100;
const FORMATS = { html: "HTML", md: "Markdown", jsonl: "JSON Lines" };
let [limit, drawn, generation, newestShown] = [PAGE, "", 0, 0];

/** @param {string} time */
function period(time) {
  const days = (new Date().setHours(24, 0, 0, 0) - Date.parse(time)) / 86_400_000;
  return days <= 1 ? "Today" : days <= 2 ? "Yesterday" : days <= 7 ? "This week" : "Earlier";
}

/** @param {string} id @param {Match} [match] @returns {(event: MouseEvent) => unknown} */
const opens = (id, match) => async (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await (id ? open(id) : openNewChat());
  byId("input").focus();
  if (!match) return;
  if (!state.messages.some((message) => message.id === match.messageId)) {
    await command(id, "branch", match.messageId);
    await sync();
  }
  state.found = match;
  changed("thread");
};

/** The list is one stop for Tab, however long it is. The arrows move within it. @param {Element | null} [chosen] */
function makeCurrent(chosen) {
  if (!chosen) return;
  for (const control of byId("sessions").querySelectorAll(".session > a, .session > button"))
    control.setAttribute("tabindex", chosen.contains(control) ? "0" : "-1");
}

/** @param {KeyboardEvent} event */
function moveByArrows(event) {
  const rows = [...byId("sessions").querySelectorAll(".session")];
  const at = rows.findIndex((row) => row.matches(":focus-within") && !row.querySelector(":popover-open"));
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  rows[to]?.querySelector("a")?.focus();
}

/** After a change to a row, the focus goes back to where that row was. @param {number} at */
function focusRow(at) {
  const links = [...byId("sessions").querySelectorAll("a")];
  (links[at] ?? links.at(-1) ?? byId("find")).focus();
}

/** @param {string} id @param {string} title */
function choices(id, title) {
  const name = h("input", { value: title.slice(0, 200), "aria-label": "Name", required: true, maxlength: 200 });
  const place = [...byId("sessions").querySelectorAll(".session")].findIndex(
    (row) => row.getAttribute("data-id") === id,
  );
  // Only once the dialog has closed, since that moves the focus too.
  const redraw = () => refresh().then(() => void setTimeout(focusRow, 0, place));
  const rename = async () => {
    if (!name.value.trim()) throw new Error("A name needs more than spaces.");
    const named = await command(id, "name", name.value);
    if (id === state.sessionId) state.name = named.name ?? "";
    await redraw();
  };
  const remove = async () => {
    if (id === state.sessionId) await openNewChat();
    await deleteSession(id);
    discardDraft(id);
    await redraw();
  };
  const watch = state.watches.some(({ sessionId }) => sessionId === id) ? ", and its watch will stop" : "";
  const warning = h("p", {}, `“${title}” will be removed from the disk${watch}. This cannot be undone.`);
  return [
    button("Rename", () => confirmWith("Rename", name, "Save", rename)),
    button("Fork", async () => open((await command(id, "clone")).newSessionId)),
    ...Object.entries(FORMATS).map(([format, label]) =>
      h(
        "a",
        { class: "button", download: true, href: `/api/chat/export?${new URLSearchParams({ sessionId: id, format })}` },
        `Export as ${label}`,
      ),
    ),
    button("Delete", () => confirmWith("Delete this chat?", warning, "Delete", remove, "danger"), "danger"),
  ];
}

/** @param {Pick<SessionRow, "id" | "name" | "firstMessage" | "match">} session */
function row({ id, name, firstMessage, match }) {
  const watch = state.watches.find(({ sessionId }) => sessionId === id);
  const title = name || asTitle(firstMessage) || "Empty chat";
  const anchor = h(
    "a",
    { href: `/s/${encodeURIComponent(id)}`, "aria-current": id === state.sessionId && "page", click: opens(id, match) },
    title,
    match && h("small", {}, match.before, h("mark", {}, match.words), match.after),
  );
  const more = iconButton("more", `Actions for ${title}`, () => menu(more, choices(id, title)));
  return h("div", { class: "session", "data-id": id }, anchor, watch && badge(watch), !isRemote && more);
}

/** @param {string} cwd */
const startIn = (cwd) => open("", true, cwd).then(() => byId("input").focus());

/** @param {string} cwd @param {SessionRow[]} sessions */
function project(cwd, sessions) {
  const name = folderName(cwd);
  const head = h(
    "div",
    { class: "project" },
    glyph("folder"),
    h("strong", { title: cwd }, name),
    !isRemote && iconButton("edit", `Instructions for ${name}`, () => editInstructions(cwd)),
    !isRemote && iconButton("plus", `New chat in ${name}`, () => startIn(cwd)),
  );
  return h("div", { role: "group", "aria-label": `Project ${name}` }, head, ...sessions.map(row));
}

async function refresh() {
  const [mine, q] = [++generation, byId("find").value.trim()];
  /** @type {[Partial<Api.SessionList>, void]} */
  const [{ sessions, workspace }] = await Promise.all([
    get("chat/sessions", { q, limit: String(limit) }).catch(() => ({})),
    loadWatches(),
  ]);
  if (!sessions || mine < newestShown) return;
  [newestShown, state.workspace] = [mine, workspace ?? ""];
  state.name = sessions.find(({ id }) => id === state.sessionId)?.name ?? state.name;
  changed("thread");
  const key = JSON.stringify([
    sessions.map(({ id, name, match }) => [id, name, match]),
    state.watches.map(({ id, unread, error, paused }) => [id, unread, error, paused]),
    state.sessionId,
    state.project,
    workspace,
    !q,
  ]);
  if (key === drawn || byId("sessions").querySelector(":popover-open")) return;
  drawn = key;
  // A watch stays at the top, however long it has had nothing to say.
  const watched = (q ? [] : state.watches).map(({ sessionId: id, question }) => ({
    id,
    name: sessions.find((session) => session.id === id)?.name?.replace(/^Watch: /, ""),
    firstMessage: question,
  }));
  const others = sessions.filter((session) => !watched.some(({ id }) => id === session.id));
  const projects = Map.groupBy(others, ({ cwd }) => (cwd === workspace ? "" : cwd));
  const groups = [...Map.groupBy(projects.get("") ?? [], ({ modified }) => period(modified))];
  projects.delete("");
  if (state.project && !projects.has(state.project)) projects.set(state.project, []);
  const showMore = () => {
    limit += PAGE;
    return refresh();
  };
  const focused = document.activeElement?.closest(".session")?.getAttribute("data-id");
  fill(
    byId("sessions"),
    watched[0] && h("p", {}, "Watches"),
    ...watched.map(row),
    ...[...projects].map(([cwd, rows]) => project(cwd, rows)),
    ...groups.flatMap(([label, rows]) => [h("p", {}, label), ...rows.map(row)]),
    !sessions.length && h("p", {}, q ? "Nothing found." : "Your chats will be here."),
    sessions.length === limit && button("Show more", showMore, "quiet"),
  );
  const rows = [...byId("sessions").querySelectorAll(".session")];
  const kept = rows.find((row) => row.getAttribute("data-id") === (focused ?? state.sessionId));
  makeCurrent(kept ?? rows[0]);
  if (focused) kept?.querySelector("a")?.focus();
}

export function mountSidebar() {
  /** @param {boolean} shown */
  const showMenu = (shown) => {
    document.body.classList.toggle("menu-open", shown);
    byId(shown ? "close-menu" : "open-menu").focus();
  };
  byId("new").addEventListener("click", opens(""));
  /** @param {string} path */
  const begin = async (path) => startIn((await get("workspace/browse", { path })).path);
  byId("new-project").addEventListener("click", () => pickFolder("A project is a folder", begin));
  byId("find").addEventListener("input", refresh);
  byId("open-menu").addEventListener("click", () => showMenu(true));
  byId("close-menu").addEventListener("click", () => showMenu(false));
  // A tap beside the open drawer only closes it: it must not reach Send.
  /** @param {Event} event */
  const close = (event) => {
    if (!document.body.classList.contains("menu-open")) return;
    event.preventDefault();
    event.stopPropagation();
    showMenu(false);
  };
  byId("main").addEventListener("click", close, true);
  byId("sidebar").addEventListener("keydown", (event) => event.key === "Escape" && close(event));
  on("history", refresh);
  byId("sessions").addEventListener("keydown", moveByArrows);
  byId("sessions").addEventListener(
    "focusin",
    ({ target }) => target instanceof Element && makeCurrent(target.closest(".session")),
  );
}

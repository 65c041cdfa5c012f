// Watches: how the open chat's own stands, and which have something unread.

import { get, send } from "./api.js";
import { confirmWith, toast } from "./dialogs.js";
import { button, byId, glyph, h, Slot } from "./dom.js";
import { changed, isRemote, on, state } from "./state.js";

const strip = new Slot();
let [asked, shown, marking] = [0, 0, ""];

export async function loadWatches() {
  const mine = ++asked;
  const loaded = await get("watches").catch(() => undefined);
  if (!loaded || mine < shown) return;
  const hasNewCount = loaded.watches.length !== state.watches.length;
  [shown, state.watches] = [mine, loaded.watches];
  if (hasNewCount) changed("setup"); // The privacy label counts them.
}

/** @param {string} time */
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** What its row in the sidebar ends with. @param {Watch} watch */
export function badge({ unread, error, paused }) {
  if (error) return h("span", { class: "chip warn" }, "Failing");
  return unread ? h("span", { class: "chip unread" }, "Unread") : paused && h("span", { class: "chip" }, "Paused");
}

/** @param {Api.Change} change */
export const before = ({ before, saidAt }) =>
  h(
    "div",
    { class: "before" },
    h("small", {}, `This has changed. On ${when(saidAt)} it said:`),
    h("p", { dir: "auto" }, before),
  );

/** @param {Watch} watch */
function describe({ id, every, looksIn, lastRun, nextRun, error, paused, looking, notices = [] }) {
  const look = async () => {
    const { changed, error } = await send("watches/run", { id });
    if (!changed) toast(error ?? "Nothing has changed.");
  };
  const warning = h("p", {}, "It will not look again. This chat stays.");
  const stop = () => confirmWith("Stop watching?", warning, "Stop", () => send("watches", { id }, "DELETE"), "danger");
  const times = lastRun ? `Last look ${when(lastRun)}, next ${when(nextRun)}.` : "Its first look is due.";
  const standing = paused ?? (looking ? "Looking now…" : times);
  return [
    h("p", {}, glyph("eye"), ` Watched every ${every}, in ${looksIn}. `, h("span", { role: "status" }, standing)),
    error && h("p", { class: "failed" }, `The last look failed. ${error}`),
    notices[0] &&
      h("details", {}, h("summary", {}, "Notes on the last look"), ...notices.map((own) => h("p", {}, own))),
    !isRemote &&
      h(
        "div",
        { class: "row" },
        h("button", { type: "button", click: look, disabled: Boolean(paused || looking) }, "Look now"),
        button("Stop watching", stop),
        h("a", { href: "/api/watches/feed", target: "_blank" }, "Atom feed"),
      ),
  ];
}

function draw() {
  const watch = state.watches.find(({ sessionId }) => sessionId === state.sessionId);
  byId("watch").hidden = !watch;
  strip.show(watch, () => (watch ? describe(watch) : []));
  const seen = JSON.stringify([watch?.id, watch?.lastRun]);
  if (watch?.unread && state.messages.length && !document.hidden && marking !== seen) {
    marking = seen;
    send("watches/read", { id: watch.id });
  }
}

export function mountWatches() {
  byId("watch").append(strip.element);
  on("thread", draw);
}

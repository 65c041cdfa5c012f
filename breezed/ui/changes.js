// Hears from the daemon that the settings or the history have changed, whoever changed them.

import { changed, loadSetup } from "./state.js";

const RETRY_MS = 2000;
const otherTabs = new BroadcastChannel("breezed");

/** That the daemon is away is shown by the open chat, so a failure here needs no word. @param {string} [what] */
function catchUp(what) {
  if (what !== "history") loadSetup().catch(() => undefined);
  changed("history");
}

/** @returns {Promise<never>} */
function listen() {
  const events = new EventSource("/api/changes");
  /** @param {string} [what] */
  const pass = (what) => [catchUp(what), otherTabs.postMessage(what)];
  events.onopen = () => pass();
  events.onmessage = ({ data }) => pass(JSON.parse(data).what);
  events.onerror = () => {
    events.close();
    pass(); // A device learns here that it was revoked.
    if (!document.body.classList.contains("unpaired")) setTimeout(listen, RETRY_MS);
  };
  return new Promise(() => undefined);
}

export function watchChanges() {
  otherTabs.addEventListener("message", ({ data }) => catchUp(data ?? undefined));
  addEventListener("focus", () => catchUp());
  // A browser has only six connections for all of its tabs, so one tab listens for the others.
  if (navigator.locks) navigator.locks.request("changes", listen);
  else listen();
}

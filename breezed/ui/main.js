// Puts the page together.

import { watchChanges } from "./changes.js";
import { mountStart, openCheck } from "./check.js";
import { watchCitations } from "./citations.js";
import { askFromAddress, mountComposer } from "./composer.js";
import { mountDesk } from "./desk.js";
import { pairThisDevice } from "./devices.js";
import { toast } from "./dialogs.js";
import { byId, glyph, guardDoubleClicks } from "./dom.js";
import { mountIndicators } from "./indicators.js";
import { mountOptions } from "./options.js";
import { mountQueue } from "./queue.js";
import { mountScope } from "./scope.js";
import { openFromAddress, sync } from "./session.js";
import { openSettings } from "./settings.js";
import { mountSidebar } from "./sidebar.js";
import { loadSetup } from "./state.js";
import { watchTabs } from "./tabs.js";
import { mountThread } from "./thread.js";
import { mountWatches } from "./watches.js";
import { mountWelcome } from "./welcome.js";
import { openWorkspace } from "./workspace.js";

// Whatever an action fails with is the daemon's own message, which names the cause and the remedy.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.status !== 401) toast(event.reason.message); // For that, the whole page says so.
});
addEventListener("popstate", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close(); // Each was about the chat that is left.
  return openFromAddress();
});
document.addEventListener("visibilitychange", sync);

for (const element of document.querySelectorAll("[data-icon]")) {
  element.prepend(glyph(/** @type {import("./dom.js").Glyph} */ (element.getAttribute("data-icon"))));
}
byId("open-check").addEventListener("click", openCheck);
byId("open-settings").addEventListener("click", () => openSettings());
byId("open-workspace").addEventListener("click", openWorkspace);
for (const mount of [
  guardDoubleClicks,
  mountThread,
  mountWelcome,
  mountComposer,
  mountStart,
  mountDesk,
  mountQueue,
  mountOptions,
  mountIndicators,
  mountScope,
  mountWatches,
  mountSidebar,
  watchCitations,
  watchTabs,
])
  mount();
if (location.pathname === "/pair") pairThisDevice();
else Promise.all([loadSetup(), openFromAddress(), askFromAddress()]).finally(watchChanges);

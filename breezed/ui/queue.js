// The messages that wait for their turn. Each can be edited or withdrawn until then.

import { writeAgain } from "./actions.js";
import { send } from "./api.js";
import { byId, fill, h, iconButton } from "./dom.js";
import { on, state } from "./state.js";

/** @param {string} text @param {string} messageId */
function row(text, messageId = "") {
  const withdraw = () => send("chat/withdraw", { sessionId: state.sessionId, messageId });
  return h(
    "li",
    { class: "chip" },
    "Waiting:",
    h("span", {}, text),
    iconButton("edit", "Edit the waiting message", () => withdraw().then(writeAgain)),
    iconButton("close", "Withdraw the waiting message", () => withdraw().then(() => byId("input").focus())),
  );
}

export function mountQueue() {
  let drawn = "";
  on("thread", () => {
    const { steering, followUp, ids = [] } = state.queue;
    if (drawn !== ids.join()) fill(byId("queue"), ...[...steering, ...followUp].map((text, at) => row(text, ids[at])));
    drawn = ids.join();
  });
}

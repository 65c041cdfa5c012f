// A research plan's card. What the user changes in its steps is part of the chat's draft.

import { button, h, iconButton } from "./dom.js";
import { draftOf, update } from "./draft.js";
import { respond } from "./session.js";
import { state, toolsOf } from "./state.js";

/** @param {Api.PlanWritePart} part */
const changesTo = (part) => (draftOf().plan?.cardId === part.toolCallId ? draftOf().plan : undefined);

/** @param {Api.PlanWritePart} part @param {{ steps?: string[], wish?: string }} changes */
const change = (part, changes) =>
  update(draftOf(), { plan: { ...changesTo(part), ...changes, cardId: part.toolCallId } });

/** The steps of the plan that waits, if the user has changed them. */
export function editedSteps() {
  const waiting = state.messages.flatMap((message) => toolsOf(message, "PlanWrite")).at(-1);
  return waiting?.input.pendingDecision ? changesTo(waiting)?.steps : undefined;
}

/** @param {Api.Todo} todo */
const step = ({ text, completed, foundNothing, problem }) =>
  h(
    "li",
    { class: completed && "done" },
    text,
    foundNothing && h("span", { class: "failed" }, problem ? " · the search failed" : " · found nothing"),
  );

/** @param {Api.PlanWritePart} part */
function stepEditor(part) {
  const keep = () => change(part, { steps: [...list.querySelectorAll("textarea")].map(({ value }) => value) });
  /** @param {KeyboardEvent} event */
  const keydown = (event) => event.key === "Enter" && !event.isComposing && event.preventDefault();
  /** @param {string} text */
  function row(text) {
    const input = h("textarea", { rows: 1, "aria-label": "Step", maxlength: 400, input: keep, keydown }, text);
    const remove = iconButton("close", "Remove this step", () => [item.remove(), keep(), add.focus()]);
    /** @type {HTMLElement} */
    const item = h("li", {}, h("div", {}, input, remove));
    return item;
  }
  const texts = editedSteps() ?? part.input.plan.todos.map(({ text }) => text);
  /** @type {HTMLElement} */
  const list = h("ol", { class: "steps" }, ...texts.map(row));
  /** @type {HTMLElement} */
  const add = button("Add a step", () => list.appendChild(row("")).querySelector("textarea")?.focus(), "quiet");
  return [list, add];
}

/** @param {Api.PlanWritePart} part @param {boolean} mayDecide whether it can be acted on now */
export function plan(part, mayDecide) {
  const { pendingDecision, executing, completed, total } = part.input;
  const { title, todos } = part.input.plan;
  const wish = h("input", { "aria-label": "What to change", placeholder: "Or say what to change" });
  wish.value = changesTo(part)?.wish ?? "";
  wish.addEventListener("input", () => change(part, { wish: wish.value }));
  const isEditable = mayDecide && pendingDecision;
  const execute = async () => {
    if (isEditable && wish.value.trim())
      throw new Error("Your change is not in the plan yet. Press Refine, or clear it.");
    await respond(part, { kind: "single", selectedIds: ["execute"] }, editedSteps());
  };
  const mayRetry = mayDecide && !executing && todos.some((todo) => todo.foundNothing);
  const submit = () =>
    respond(
      part,
      wish.value.trim() ? { kind: "text", text: wish.value } : { kind: "single", selectedIds: ["refine"] },
      editedSteps(),
    );
  return h(
    "div",
    { class: "panel", role: "group", "aria-label": "Research plan" },
    h("p", {}, h("small", {}, "Research plan"), h("br"), h("strong", {}, title)),
    ...(isEditable ? stepEditor(part) : [h("ol", { class: "steps" }, ...todos.map(step))]),
    mayRetry && button("Try the empty steps again", execute),
    executing && h("progress", { value: completed, max: total, "aria-label": "Steps done" }),
    mayDecide && executing && button("Carry on", execute, "primary"),
    isEditable && h("p", { class: "soft" }, "Starting it searches the web for each step."),
    isEditable &&
      h(
        "form",
        { class: "row", submit },
        button("Start research", execute, "primary"),
        wish,
        h("button", {}, "Refine"),
      ),
  );
}

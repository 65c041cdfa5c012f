// What stands under a table of facts: how far it is, and the ways to edit, finish and export it.

import { carryOn, questionFor } from "./actions.js";
import { confirmWith } from "./dialogs.js";
import { button, h, iconButton } from "./dom.js";
import { pickFolder } from "./folders.js";
import { say } from "./session.js";
import { isRemote, state, textOf } from "./state.js";

/** Ask for the table again. Its filled cells are kept. @param {Message} answer @param {Api.TableRequest} table */
function fillAgain(answer, table) {
  const question = questionFor(answer);
  return say(textOf(question), { replaces: question.id, table: { ...table, keeps: answer.id } });
}

/** @param {string} noun @param {string[]} names @param {boolean} areFiles these can only be removed */
function editableList(noun, names, areFiles = false) {
  /** @param {string} value */
  function item(value) {
    const input = h("input", { value, "aria-label": noun, maxlength: 200, readonly: areFiles });
    const remove = iconButton("close", `Remove this ${noun.toLowerCase()}`, () => element.remove());
    /** @type {HTMLElement} */
    const element = h("li", {}, h("div", {}, input, remove));
    return element;
  }
  const list = h("ol", { class: "steps" }, ...names.map(item));
  const add = () => list.appendChild(item("")).querySelector("input")?.focus();
  const element = h(
    "fieldset",
    {},
    h("legend", {}, `${noun}s`),
    list,
    !areFiles && button(`Add a ${noun.toLowerCase()}`, add, "quiet"),
  );
  function values() {
    const typed = [...list.querySelectorAll("input")].map(({ value }) => value.trim()).filter(Boolean);
    if (!typed.length) throw new Error(`A table needs at least one ${noun.toLowerCase()}.`);
    return typed;
  }
  return { element, values };
}

/** @param {Message} answer @param {Api.FactTable} table */
function edit(answer, table) {
  const [rows, columns] = [
    editableList("Row", table.rows, Boolean(table.files)),
    editableList("Column", table.columns),
  ];
  const content = h("div", { class: "axes", tabindex: -1 }, rows.element, columns.element);
  /** @param {string} folder */
  async function fromFolder(folder) {
    await fillAgain(answer, { columns: columns.values(), folder });
    content.closest("dialog")?.close();
  }
  if (!isRemote)
    rows.element.append(button("Each file in a folder", () => pickFolder("A row for each file", fromFolder), "quiet"));
  confirmWith("Edit the table", content, "Fill it", () =>
    fillAgain(answer, { rows: rows.values(), columns: columns.values() }),
  );
}

/** @param {Message} answer @param {Api.FactTable} table @param {boolean} live */
export function tableTools(answer, table, live) {
  const { rows, columns, cells } = table;
  const total = rows.length * columns.length;
  if (live) return h("progress", { value: cells.length, max: total, "aria-label": "Cells looked up" });
  const empty = cells.filter(({ value }) => !value);
  const mayAsk = !state.running && questionFor(answer)?.role === "user";
  const isUnfinished = cells.length < total;
  /** @param {"csv" | "xlsx"} format */
  function download(format) {
    const query = new URLSearchParams({ sessionId: state.sessionId, messageId: answer.id, format });
    return h("a", { class: "chip", href: `/api/chat/export?${query}`, download: "" }, format.toUpperCase());
  }
  return h(
    "div",
    { class: "table-tools", role: "group", "aria-label": "Table" },
    h(
      "div",
      { class: "row" },
      mayAsk && isUnfinished && answer === state.messages.at(-1) && button("Carry on", carryOn, "primary"),
      mayAsk && button("Edit rows and columns", () => edit(answer, table)),
      mayAsk && empty.length > 0 && button("Try the empty cells again", () => fillAgain(answer, { rows, columns })),
      download("csv"),
      download("xlsx"),
    ),
    empty.length > 0 &&
      h(
        "details",
        { class: "fold" },
        h("summary", {}, `Why ${empty.length === 1 ? "1 cell is" : `${empty.length} cells are`} empty`),
        h("ul", {}, ...empty.map((cell) => h("li", {}, `${rows[cell.row]}, ${columns[cell.column]}: ${cell.cause}`))),
      ),
  );
}

// An answer's text. The server turns it into HTML; this is the only module that handles markup.

import { send } from "./api.js";
import { h } from "./dom.js";

const PAUSE_MS = 50;
const BATCH = 50;
/** @type {{ item: Api.RenderItem, resolve: (rendered: Promise<Rendered>) => void }[]} */
const waiting = [];

/** Requests made in the same moment share a round trip. @param {Api.RenderItem} item @returns {Promise<Rendered>} */
function render(item) {
  if (!waiting.length) queueMicrotask(flush);
  return new Promise((resolve) => waiting.push({ item, resolve }));
}

function flush() {
  while (waiting.length) {
    const batch = waiting.splice(0, BATCH);
    const reply = send("render", { items: batch.map(({ item }) => item) });
    for (const [at, { resolve }] of batch.entries()) resolve(reply.then(({ items }) => items[at]));
  }
}

/** Make `node`'s children like `model`'s, touching only what differs, so that a selection survives.
 * @param {Node} node @param {Node} model */
function patch(node, model) {
  const wanted = [...model.childNodes];
  for (const [at, next] of wanted.entries()) {
    const old = node.childNodes[at];
    if (!old) node.appendChild(next);
    else if (old instanceof Text && next instanceof Text) {
      if (next.data.startsWith(old.data)) old.appendData(next.data.slice(old.length));
      else if (old.data.startsWith(next.data)) old.deleteData(next.length, old.length);
      else old.data = next.data;
    } else if (old instanceof Element && next instanceof Element && old.nodeName === next.nodeName) {
      for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of next.attributes)
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      patch(old, next);
    } else old.replaceWith(next);
  }
  while (node.childNodes.length > wanted.length) node.lastChild?.remove();
}

/** A verdict brings its own quote and place, so a source's passages need not be sent again and again.
 * @param {Source} source */
const opening = (source) => ({
  ...source,
  passages: source.passages.slice(0, 1).map((text) => text.slice(0, 700).toWellFormed()),
});

/** Make an element's children these blocks of the server's. @param {Element} element @param {string[]} blocks
 * @param {string[]} shown the blocks that it has now */
export function showBlocks(element, blocks, shown) {
  for (const [at, html] of blocks.entries()) if (shown[at] !== html) showBlock(element, at, html);
  while (element.children.length > blocks.length) element.lastChild?.remove();
}

/** @param {Element} element @param {number} at @param {string} html */
function showBlock(element, at, html) {
  const model = h("template");
  model.innerHTML = html.trimEnd();
  patch(element.children[at] ?? element.appendChild(h("div")), model.content);
}

export class Prose {
  element = h("div", { class: "prose", dir: "auto" });
  #wanted = { text: "", found: /** @type {Found | undefined} */ (undefined), streaming: false };
  #shownKey = "";
  #shownVerdicts = "";
  #settled = { chars: 0, blocks: 0 }; // While streaming, only the text after this is sent again.
  /** @type {string[]} */
  #html = [];

  /** @param {string} text @param {Found | undefined} found @param {boolean} streaming */
  show(text, found, streaming) {
    this.#wanted = { text, found, streaming };
    if (this.element.ariaBusy !== "true" && (text || this.#html.length)) this.#catchUp();
  }

  async #catchUp() {
    const { text, found, streaming } = this.#wanted;
    const verdicts = JSON.stringify([found?.citations, found?.doubts]);
    const key = `${found?.table ? text : text.length} ${streaming} ${verdicts}`;
    this.element.ariaBusy = String(key !== this.#shownKey);
    if (key === this.#shownKey) return;
    try {
      // A new verdict may belong to a block that had settled.
      const from = streaming && verdicts === this.#shownVerdicts ? this.#settled : { chars: 0, blocks: 0 };
      const tail = text.slice(from.chars).toWellFormed();
      const rendered = await render({
        text: tail,
        sources: found?.citations.some(({ by }) => !by) ? found.sources : found?.sources.map(opening),
        citations: found?.citations,
        doubts: found?.doubts,
        streaming,
      });
      await this.#place(from.blocks, rendered.blocks);
      const settledLines = tail.split("\n", rendered.settledLines);
      const chars = settledLines.reduce((sum, line) => sum + line.length + 1, from.chars);
      this.#settled = { chars, blocks: from.blocks + rendered.settledBlocks };
      [this.#shownKey, this.#shownVerdicts] = [key, verdicts];
    } catch {
      // The words matter more than their form. The next update tries again.
      if (!this.#html.length) this.element.textContent = text;
      this.element.ariaBusy = "false";
      return;
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    this.#catchUp();
  }

  /** @param {number} first @param {string[]} blocks */
  async #place(first, blocks) {
    if (!this.#html.length) this.element.replaceChildren();
    let built = 0;
    for (const [offset, html] of blocks.entries()) {
      const at = first + offset;
      if (this.#html[at] === html) continue;
      showBlock(this.element, at, html);
      this.#html[at] = html;
      if (++built % BATCH === 0) await new Promise((resolve) => setTimeout(resolve));
    }
    this.#html.length = first + blocks.length;
    while (this.element.children.length > this.#html.length) this.element.lastChild?.remove();
  }
}

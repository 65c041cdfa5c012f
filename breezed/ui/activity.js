// What a turn did: searches and pages, kernel runs, tool calls and questions.

import { send } from "./api.js";
import { button, fill, glyph, h, hostOf, link } from "./dom.js";
import { plan } from "./plan.js";
import { respond } from "./session.js";
import { isRemote } from "./state.js";

const ALWAYS_ASKS = "This chat holds text from a file or the web, which could steer the code. So each run asks first.";

/** @param {ToolPart<"WebSearch" | "WebFetch">[]} parts */
export function webSummary(parts) {
  const queries = parts.filter((part) => part.type === "tool-WebSearch").map((part) => `“${part.input.query}”`);
  const pages = parts
    .filter((part) => part.type === "tool-WebFetch")
    .filter((part) => part.state === "output-available");
  const read = new Set(pages.map((part) => part.input.url)).size;
  const named = [...new Set(queries)].join(" and "); // One may be repeated with a time filter.
  const searched = queries.length > 2 ? `Searched ${queries.length} times` : named && `Searched ${named}`;
  return [searched, read && `${read} ${read > 1 ? "pages" : "page"} read`].filter(Boolean).join(" · ") || "The web";
}

/** @param {ToolPart<"WebSearch" | "WebFetch">} part */
export function webRow({ type, input, output }) {
  const failure = output?.error && h("span", { class: "failed" }, ` · ${output.error}`);
  if (type === "tool-WebFetch") {
    const label = output?.title ? `${output.title} (${hostOf(input.url)})` : input.url;
    return h("li", {}, glyph("page"), h("span", {}, link(input.url, label), failure, !output && " · reading…"));
  }
  const outcome = output?.results && ` · ${output.results.length} results from ${output.backend}`;
  const leftOut = output?.leftOut ? `, and ${output.leftOut} outside your scope` : "";
  const notes = output?.notes && h("span", { class: "failed" }, ` · ${output.notes.join("; ")}`);
  return h(
    "li",
    {},
    glyph("search"),
    h("span", {}, `“${input.query}”`, outcome, leftOut, notes, failure, !output && " · searching…"),
  );
}

/** @param {ToolPart<"IPython" | "Mcp" | "Question" | "PlanWrite">} part @param {boolean} mayDecide whether a plan can be acted on now
 * @param {() => Promise<unknown>} askAgain */
export function panel(part, mayDecide, askAgain) {
  if (part.type === "tool-IPython") return run(part, askAgain);
  if (part.type === "tool-Mcp") return call(part);
  return part.type === "tool-Question" ? question(part) : plan(part, mayDecide);
}

/** @param {string} name @param {() => Promise<unknown>} askAgain */
function installer(name, askAgain) {
  const status = h("span", { class: "soft", role: "status" });
  const install = async () => {
    fill(status, "Downloading…");
    await send("kernel/install", { package: name }).finally(() => fill(status));
    await askAgain();
  };
  return h("div", { class: "row" }, button(`Install ${name} and try again`, install, "primary"), status);
}

/** @param {Api.IPythonPart} part @param {() => Promise<unknown>} askAgain */
function run({ input, output = {} }, askAgain) {
  const printed = [output.stdout, output.result, output.stderr].filter(Boolean).join("\n").trimEnd();
  const raised = typeof output.error === "object" ? output.error : undefined;
  const error = typeof output.error === "object" ? `${output.error.ename}: ${output.error.evalue}` : output.error;
  const images = output.images ?? [];
  return h(
    "div",
    { class: "panel run" },
    h(
      "small",
      {},
      output.kernelRestarted ? "Python · the kernel was restarted, so earlier variables are gone" : "Python",
    ),
    h("pre", { tabindex: 0 }, input.code),
    printed && h("pre", { tabindex: 0 }, printed),
    error && h("p", { class: "failed" }, error),
    raised?.traceback && h("details", {}, h("summary", {}, "Traceback"), h("pre", { tabindex: 0 }, raised.traceback)),
    raised?.package && !isRemote && installer(raised.package, askAgain),
    ...images
      .filter((src) => src.startsWith("data:image/"))
      .map((src) => h("img", { src, alt: "A plot made by this code" })),
  );
}

/** @param {Api.McpPart} part */
function call({ input, output = {} }) {
  return h(
    "div",
    { class: "panel run" },
    h("small", {}, `${input.server}: ${input.tool}`),
    h("pre", { tabindex: 0 }, JSON.stringify(input.arguments, null, 1)),
    output.error && h("p", { class: "failed" }, output.error),
  );
}

/** @param {Api.QuestionPart} part */
function question(part) {
  if (part.state !== "input-streaming") return undefined;
  const { title, options = [] } = part.input.questions[0];
  const choices = options.map(({ value, label }, at) =>
    button(label, () => respond(part, { kind: "single", selectedIds: [value] }), at ? "" : "primary"),
  );
  const asked = h("p", {}, h("strong", {}, title.split("\n")[0]), " It runs with your rights."); // What would run is just above.
  return h(
    "div",
    { class: "panel", role: "group", "aria-label": "Question" },
    asked,
    !options.some(({ value }) => value === "always") && h("p", { class: "soft" }, ALWAYS_ASKS),
    h("div", { class: "row" }, ...choices),
  );
}

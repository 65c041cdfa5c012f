// The tools tab in the settings: the user's MCP servers.

import { get, send } from "./api.js";
import { confirmWith } from "./dialogs.js";
import { button, fill, h, iconButton } from "./dom.js";
import { changed } from "./state.js";

/** @param {ServerRow} server */
const inFull = ({ target, arguments: words }) => [target, words].filter(Boolean).join(" ");

/** @param {HTMLElement} panel */
export async function drawServers(panel) {
  const [list, status] = [h("div"), h("span", { class: "soft", role: "status" })];

  /** @param {Api.SaveServer} body @param {"POST" | "DELETE"} method */
  async function change(body, method = "POST") {
    fill(status, method === "POST" && "Starting it…");
    try {
      draw(await send("mcp", body, method));
      changed("setup");
    } finally {
      fill(status);
    }
  }

  /** @param {ServerRow} server */
  function row(server) {
    const { name, inConfigFile, tools, error, leftOut = [] } = server;
    const works =
      tools &&
      `It works. Tools: ${tools.join(", ") || "none"}.${leftOut[0] ? ` Left out, for an invalid schema: ${leftOut.join(", ")}.` : ""}`;
    return h(
      "div",
      { class: "setting" },
      h("span", {}, name, h("small", {}, inFull(server)), h("small", { class: error && "failed" }, error ?? works)),
      button("Test", () => change({ name })),
      iconButton("close", `Remove ${name}`, () => change({ name }, "DELETE"), inConfigFile),
    );
  }
  /** @param {{ servers: ServerRow[] }} reply */
  const draw = ({ servers }) => fill(list, ...servers.map(row));

  const name = h("input", { required: true, pattern: "[\\w\\-]{1,32}", placeholder: "notes" });
  const target = h("input", { required: true, placeholder: "uvx some-server, or http://127.0.0.1:9000/mcp" });
  const variables = h("input", { placeholder: "NOTES_TOKEN" });
  const token = h("input", { type: "password", autocomplete: "off" });
  async function submit() {
    const typed = target.value.trim();
    /** @type {Omit<Api.SaveServer, "name">} */
    const how = /^https?:\/\//.test(typed)
      ? { url: typed, headers: token.value ? { Authorization: `Bearer ${token.value.trim()}` } : {} }
      : { command: typed, env: variables.value.match(/\w+/g) ?? [] };
    const save = () => change({ name: name.value, ...how }).then(() => form.reset());
    const old = (await get("mcp")).servers.find((server) => server.name === name.value && !server.inConfigFile);
    if (!old) return save();
    const both = h("div", {}, "It is now", h("pre", {}, inFull(old)), "and would become", h("pre", {}, typed));
    confirmWith(`Replace the server “${old.name}”?`, both, "Replace", save, "danger");
  }
  const form = h(
    "form",
    { submit },
    h("label", {}, "Name", name),
    h("label", {}, "Command or address", target),
    h("label", {}, "For a command: the environment variables that it may have", variables),
    h("label", {}, "For an address: its bearer token, if any", token),
    h("div", { class: "row end" }, status, h("button", { class: "primary" }, "Add and test")),
  );
  const about = "Answers can use the tools of MCP servers. A call shows its arguments and asks you first.";
  fill(panel, h("p", { class: "soft" }, about), list, h("h3", {}, "Add a server"), form);
  draw(await get("mcp"));
}

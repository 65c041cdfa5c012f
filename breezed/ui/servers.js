// The tools tab in the settings: the user's MCP servers.

import { get, send } from "./api.js";
import { button, fill, h, iconButton } from "./dom.js";
import { changed } from "./state.js";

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
  function row({ name, target, inConfigFile, tools, error, leftOut = [] }) {
    const works =
      tools &&
      `It works. Tools: ${tools.join(", ") || "none"}.${leftOut[0] ? ` Left out, for an invalid schema: ${leftOut.join(", ")}.` : ""}`;
    return h(
      "div",
      { class: "setting" },
      h("span", {}, name, h("small", {}, target), h("small", { class: error && "failed" }, error ?? works)),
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
    await change({ name: name.value, ...how });
    form.reset();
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

// Other devices: their tab in the settings, and the dialog by which one pairs itself.

import { get, send } from "./api.js";
import { confirmWith } from "./dialogs.js";
import { button, fill, h, Slot } from "./dom.js";
import { whileShown } from "./state.js";

/** @param {HTMLElement} panel */
export async function drawDevices(panel) {
  const [list, invitation] = [new Slot(), h("div", { class: "invitation" })];
  const invite = async () => {
    const { link, qrCode } = await send("devices", {});
    const hint = h("p", {}, "Open this on the other device within five minutes. It works once.");
    fill(invitation, hint, h("img", { src: qrCode, alt: "The link as a QR code" }), h("pre", {}, link));
  };
  /** @param {{ name: string, paired: string }} device */
  const row = ({ name, paired }) =>
    h(
      "div",
      { class: "setting" },
      h("span", {}, name, h("small", {}, `Paired on ${paired}`)),
      button("Revoke", () => send("devices", { name }, "DELETE").then(draw)),
    );
  async function draw() {
    const { devices } = await get("devices");
    list.show(devices, () => {
      if (devices.length >= list.element.childElementCount) fill(invitation); // Its code is spent.
      return devices.map(row);
    });
  }
  fill(
    panel,
    h(
      "p",
      { class: "soft" },
      "A paired device can ask and read history. Its answers may draw on your folders and memory.",
    ),
    list.element,
    h("p", {}, button("Pair a device", invite)),
    invitation,
  );
  whileShown(panel, "setup", draw);
  await draw();
}

export function pairThisDevice() {
  const code = location.hash.slice(1);
  const name = h("input", { value: "phone", "aria-label": "A name for this device", required: true, maxlength: 100 });
  const pair = () => send("pair", { code, name: name.value }).then(() => location.replace("/"));
  confirmWith("Name this device", name, "Pair", pair);
}

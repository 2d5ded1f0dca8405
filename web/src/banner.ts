// The one place for errors. It is fixed to the window, so it is in sight at any size.

import { button, element } from "./dom";

const text = element("span");
const banner = element("div", { className: "banner", role: "alert", hidden: true }, text);
banner.append(button("×", () => showError(""), "Close the message"));
document.body.append(banner);

/** With no message, it goes. */
export function showError(error: unknown): void {
  text.textContent = error instanceof Error ? error.message : String(error);
  banner.hidden = !text.textContent;
}

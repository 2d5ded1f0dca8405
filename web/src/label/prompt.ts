// Shows a small form on the map, beside the position that it asks about.

import { button, element, labelled } from "../dom";
import { typeable } from "../numbers";
import type { Pair } from "../scene/manifest";
import type { Sheet } from "./sheet";

const GAP = 18; // pixels

export interface Question {
  fields: [string, HTMLElement][];
  /** Applies the answer. If it throws an error, the message is shown and the form stays open. */
  accept: () => void;
  remove?: () => void;
}

export function numberField(value: number | null = null): HTMLInputElement {
  // A field of type `number` would drop a decimal comma, and a phone's decimal keys have no minus.
  return element("input", { type: "text", autocomplete: "off", value: typeable(value) });
}

export class Prompt {
  readonly form = element("form", { className: "prompt", hidden: true });
  onClose = (): void => {};
  private position: Pair = [0, 0];

  constructor(private readonly sheet: Sheet) {
    sheet.window.append(this.form);
    this.form.onkeydown = (event) => (event.key === "Escape" ? this.close() : undefined);
  }

  /** Opens the form beside `position`, which is in the image's pixels. */
  ask(position: Pair, { fields, accept, remove }: Question): void {
    const { form } = this;
    this.position = position;
    const errorText = element("output", { role: "alert" });
    const closing = (act: () => void) => () => {
      try {
        act();
        this.close();
      } catch (error) {
        errorText.value = (error as Error).message;
        this.keepInView();
      }
    };
    const buttons = element("div", { className: "row" }, element("button", { className: "main" }, "OK"));
    buttons.append(
      ...(remove ? [button("Remove", closing(remove))] : []),
      button("Cancel", () => this.close()),
    );
    form.replaceChildren(...fields.map(([name, control]) => labelled(name, control)), errorText, buttons);
    form.onsubmit = (event) => {
      event.preventDefault();
      const unanswered = [...form.querySelectorAll("input")].find(({ value }) => !value.trim());
      if (unanswered && unanswered !== document.activeElement) unanswered.focus();
      else closing(accept)();
    };
    form.hidden = false;
    this.keepInView();
    const first = form.querySelector("input");
    first?.focus({ preventScroll: true });
    first?.select();
  }

  /** Moves the form into view after the map moves or its window is resized, as by a phone's keyboard. */
  keepInView(): void {
    const { form } = this;
    if (form.hidden) return;
    const { clientWidth, clientHeight } = this.sheet.window;
    const [x, y] = this.sheet.toWindow(this.position);
    form.style.left = "0"; // Near the edge, the form would be compressed and measured wrongly.
    const fitsBelow = y + GAP + form.offsetHeight <= clientHeight;
    const top = fitsBelow ? y + GAP : y - GAP - form.offsetHeight;
    form.style.top = `${Math.max(0, Math.min(top, clientHeight - form.offsetHeight))}px`;
    form.style.left = `${Math.max(0, Math.min(x + GAP, clientWidth - form.offsetWidth))}px`;
  }

  close(): void {
    this.form.hidden = true;
    this.form.replaceChildren();
    this.onClose();
  }
}

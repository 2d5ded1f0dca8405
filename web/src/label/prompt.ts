// A small form on the map, beside the place that it asks about.

import { button, element, labelled } from "../dom";
import type { Pair } from "../scene/manifest";
import type { Sheet } from "./sheet";

const GAP = 18; // pixels

export interface Question {
  fields: [string, HTMLElement][];
  /** What it throws is shown, and the form stays. */
  accept: () => void;
  remove?: () => void;
}

export function numberField(value: number | null = null): HTMLInputElement {
  // A field of type `number` would drop a decimal comma, and a phone's decimal keys have no minus.
  return element("input", { type: "text", autocomplete: "off", value: value === null ? "" : `${value}` });
}

export class Prompt {
  readonly form = element("form", { className: "prompt", hidden: true });
  onClose = (): void => {};
  private place: Pair = [0, 0];

  constructor(private readonly sheet: Sheet) {
    sheet.window.append(this.form);
    this.form.onkeydown = (event) => (event.key === "Escape" ? this.close() : undefined);
  }

  /** `place` is in the picture's pixels. */
  ask(place: Pair, { fields, accept, remove }: Question): void {
    const { form } = this;
    this.place = place;
    const mistake = element("output", { role: "alert" });
    const closing = (act: () => void) => () => {
      try {
        act();
        this.close();
      } catch (error) {
        mistake.value = (error as Error).message;
        this.keepInSight();
      }
    };
    const buttons = element("div", { className: "row" }, element("button", { className: "main" }, "OK"));
    buttons.append(
      ...(remove ? [button("Remove", closing(remove))] : []),
      button("Cancel", () => this.close()),
    );
    form.replaceChildren(...fields.map(([name, control]) => labelled(name, control)), mistake, buttons);
    form.onsubmit = (event) => {
      event.preventDefault();
      const unanswered = [...form.querySelectorAll("input")].find(({ value }) => !value.trim());
      if (unanswered && unanswered !== document.activeElement) unanswered.focus();
      else closing(accept)();
    };
    form.hidden = false;
    this.keepInSight();
    const first = form.querySelector("input");
    first?.focus({ preventScroll: true });
    first?.select();
  }

  /** After the map or its window has changed. A phone's keyboard can do that. */
  keepInSight(): void {
    const { form } = this;
    if (form.hidden) return;
    const { clientWidth, clientHeight } = this.sheet.window;
    const [x, y] = this.sheet.toWindow(this.place);
    form.style.left = "0"; // By the edge it would be squeezed, and measured so.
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

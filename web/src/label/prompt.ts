// A small form on the map, beside the place that it asks about.

import { button, element, labelled } from "../dom";
import type { Pair } from "../scene/manifest";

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

  constructor(private readonly window: HTMLElement) {
    window.append(this.form);
    this.form.onkeydown = (event) => (event.key === "Escape" ? this.close() : undefined);
  }

  /** `place` is in the window's pixels. */
  ask([x, y]: Pair, { fields, accept, remove }: Question): void {
    const { form, window } = this;
    const mistake = element("output", { role: "alert" });
    const closing = (act: () => void) => () => {
      try {
        act();
        this.close();
      } catch (error) {
        mistake.value = (error as Error).message;
        keepInSight();
      }
    };
    const keepInSight = () => {
      const fitsBelow = y + GAP + form.offsetHeight <= window.clientHeight;
      form.style.left = `${Math.max(0, Math.min(x + GAP, window.clientWidth - form.offsetWidth))}px`;
      form.style.top = `${Math.max(0, fitsBelow ? y + GAP : y - GAP - form.offsetHeight)}px`;
    };
    const buttons = element("div", { className: "row" }, element("button", { className: "main" }, "OK"));
    buttons.append(
      ...(remove ? [button("Remove", closing(remove))] : []),
      button("Cancel", () => this.close()),
    );
    form.replaceChildren(...fields.map(([name, control]) => labelled(name, control)), mistake, buttons);
    form.onsubmit = (event) => {
      event.preventDefault();
      closing(accept)();
    };
    form.hidden = false;
    keepInSight();
    const first = form.querySelector("input");
    first?.focus({ preventScroll: true });
    first?.select();
  }

  close(): void {
    this.form.hidden = true;
    this.form.replaceChildren();
    this.onClose();
  }
}

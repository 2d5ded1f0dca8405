// Shows the advice that tells the user what to do next, with buttons that answer or skip it.

import { button, element } from "../dom";
import type { Labelling } from "./labelling";
import type { Step } from "./reading";
import { TOOLS, type Tools } from "./tools";

export class Advice {
  readonly bar = element("p", { className: "advice", ariaLive: "polite" });
  private readonly skipped = new Set<string>();
  private shown = "";

  constructor(
    private readonly labelling: Labelling,
    private readonly tools: Tools,
  ) {}

  /** Shows the next step, or the usage of the current tool. A problem stays visible with every tool. */
  refresh(): void {
    const next = this.labelling.reading?.advice.find(({ text, skip }) => !(skip && this.skipped.has(text)));
    const isError = next?.topic === "suspect" || next?.topic === "problem";
    const [, usage] = TOOLS[this.tools.tool];
    const step = isError || !usage ? next : undefined;
    const text = [step?.text, usage].filter(Boolean).join(" ") || "Finding the lines…";
    // Replacing a button between the press and the release of the pointer would lose the click.
    const content = JSON.stringify([text, step]);
    if (content === this.shown) return;
    this.shown = content;
    this.bar.replaceChildren(text, ...(step ? this.buttonsOf(step) : []));
    this.bar.classList.toggle("wrong", isError);
    this.bar.classList.toggle("ready", step?.topic === "ready");
  }

  private buttonsOf({ text, skip, choices }: Step): HTMLElement[] {
    const answers = Object.entries(choices).map(([caption, set]) =>
      button(caption, () => this.labelling.change({ set })),
    );
    const moveOn = () => {
      this.skipped.add(text);
      this.refresh();
    };
    return skip ? [...answers, button(skip, moveOn)] : answers;
  }
}

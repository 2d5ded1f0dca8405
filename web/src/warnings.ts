// Shows a list of warnings that the user can fold away.

import { element } from "./dom";

export class WarningList {
  readonly root = element("details", { className: "warnings", hidden: true });

  show(warnings: string[]): void {
    const heading = warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`;
    const list = element("ul", {}, ...warnings.map((warning) => element("li", {}, warning)));
    this.root.replaceChildren(element("summary", {}, heading), list);
    this.root.hidden = !warnings.length;
  }
}

// Lists the saved corrections to the map, each with a button that removes it.

import { button, element } from "../dom";
import type { Pair } from "../scene/manifest";
import type { Change, Edit, EditKind, Labelling } from "./labelling";

const NAMES: Record<EditKind, string> = {
  join: "Join",
  cut: "Cut",
  wipe: "Erase",
  erase: "Erase",
  ignore: "Ignored number",
};

/** One action of the user. A freehand stroke is saved as several edits. */
export interface EditStroke {
  name: string;
  edits: Edit[];
  path: Pair[];
}

/** Groups the edits into the strokes that the user drew, and numbers those. */
export function strokesOf(edits: Edit[]): EditStroke[] {
  const strokes: EditStroke[] = [];
  for (const edit of edits) {
    const [kind, x1, y1, x2, y2] = edit;
    const last = strokes.at(-1);
    const [lastKind, , , lastX, lastY] = last?.edits.at(-1) ?? [];
    if (last && kind === "wipe" && lastKind === kind && lastX === x1 && lastY === y1) {
      last.edits.push(edit);
      last.path.push([x2, y2]);
    } else {
      const [start, end]: [Pair, Pair] = [
        [x1, y1],
        [x2, y2],
      ];
      strokes.push({ name: `${NAMES[kind]} ${strokes.length + 1}`, edits: [edit], path: [start, end] });
    }
  }
  return strokes;
}

export class EditList {
  readonly list = element("div", { className: "row edits" });
  private shown = "";

  constructor(private readonly labelling: Labelling) {}

  refresh(): void {
    const { edits, settings } = this.labelling.state;
    const { ink, crop } = settings;
    const content = JSON.stringify([edits, ink, crop]);
    if (content === this.shown) return;
    this.shown = content;
    this.list.replaceChildren(
      ...(ink ? [this.remover(`Ink ${ink}`, { set: { ink: null } }, ink)] : []),
      ...(crop ? [this.remover("Crop", { set: { crop: null } })] : []),
      ...strokesOf(edits).map(({ name, edits }) => this.remover(name, { remove: { edits } })),
    );
  }

  private remover(name: string, change: Change, color?: string): HTMLElement {
    const control = button(`${name} ×`, () => this.labelling.change(change), `Remove ${name}`);
    if (color) {
      const swatch = element("span", { className: "swatch" });
      swatch.style.backgroundColor = color;
      control.prepend(swatch);
    }
    return control;
  }
}

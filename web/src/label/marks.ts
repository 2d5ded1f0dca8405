// Draws the overlay on the map: heights, suggested picks, edits, the crop box, and the current stroke.

import { svg } from "../dom";
import type { Pair } from "../scene/manifest";
import { strokesOf } from "./edits";
import type { Labelling, Pick } from "./labelling";
import type { Sheet } from "./sheet";

const LETTER_WIDTH = 9; // pixels
const LETTER_HEIGHT = 13;

export interface Sketch {
  /** The points of a stroke that is being drawn, or that is waiting for the user's input. */
  path: Pair[];
  /** The width of an erasing stroke, in the image's pixels. */
  width?: number;
  dots: Pair[];
}

export function marksOf(sheet: Sheet, { state, reading }: Labelling, sketch: Sketch): SVGElement[] {
  const circle = (position: Pair | Pick, attributes: Record<string, string | number>) => {
    const [cx, cy] = sheet.toWindow(position);
    return svg("circle", { cx, cy, ...attributes });
  };
  const written: Pair[] = [];
  const height = (pick: Pick, kind: string) => {
    const [x, y] = sheet.toWindow(pick);
    const mark = svg("g", { class: kind }, circle(pick, { r: 3.5 }));
    // Overlapping numbers are illegible, so some are hidden until the user zooms in.
    const width = LETTER_WIDTH * (`${pick[2]}`.length + 1);
    const hasRoom = written.every((other) => Math.abs(other[0] - x) > width || Math.abs(other[1] - y) > LETTER_HEIGHT);
    if (hasRoom || kind === "suspect") {
      mark.append(svg("text", { x: x + (kind === "suspect" ? 16 : 6), y: y - 4 }, `${pick[2]}`));
      written.push([x, y]);
    }
    if (kind === "suspect") mark.append(circle(pick, { r: 12, class: "ring" }));
    return mark;
  };
  const line = (path: Pair[], attributes: Record<string, string>) =>
    svg("polyline", { points: path.map((position) => sheet.toWindow(position)).join(" "), ...attributes });
  const isSuspect = ([x, y]: Pick) => reading?.suspects.some((suspect) => suspect[0] === x && suspect[1] === y);
  const width = sketch.width ? { class: "stroke wide", style: `stroke-width: ${sketch.width * sheet.scale}` } : null;
  const heights = [
    ...state.picks.filter(isSuspect).map((pick) => height(pick, "suspect")),
    ...state.picks.toReversed().flatMap((pick) => (isSuspect(pick) ? [] : height(pick, "pick"))),
    ...(reading?.printed ?? []).map(({ pick, isUsed }) => height(pick, isUsed ? "read" : "unused")),
  ];
  const edits = strokesOf(state.edits).map(({ name, path }) => {
    const [x, y] = sheet.toWindow(path[0] ?? [0, 0]);
    return svg("g", { class: "edit" }, line(path, {}), svg("text", { x: x + 6, y: y + LETTER_HEIGHT }, name));
  });
  return [
    ...edits,
    ...(state.settings.crop ? [line(cornersOf(...state.settings.crop), { class: "crop" })] : []),
    ...(reading?.suggestedPicks ?? []).map((position) => circle(position, { r: 15, class: "ring hint" })),
    ...heights.toReversed(),
    line(sketch.path, width ?? { class: "stroke" }),
    ...sketch.dots.map((position) => circle(position, { r: 5, class: "stroke" })),
  ];
}

export function cornersOf(left: number, top: number, width: number, height: number): Pair[] {
  const [right, bottom] = [left + width, top + height];
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
    [left, top],
  ];
}

// Implements the tools, which respond to clicks and drags on the map.

import { select } from "../dom";
import { METRE, parseLength, parsePositive, unitNamed } from "../numbers";
import type { Pair } from "../scene/manifest";
import { ask } from "../server";
import { clearError, reportError } from "./errors";
import type { Edit, Labelling, Pick, Settings } from "./labelling";
import { cornersOf, type Sketch } from "./marks";
import { numberField, Prompt } from "./prompt";
import type { Printed } from "./reading";
import { distance, type Sheet, type Stroke } from "./sheet";

const NEAR = 9; // pixels on the screen
const DISTANCE_UNITS = ["m", "km", "ft", "mi"];

/** The name and the usage hint of each tool. */
export const TOOLS = {
  height: ["Heights", ""],
  move: ["Move", "Drag the map. With any tool, the right button or two fingers move it, and the wheel zooms."],
  scale: ["Scale", "Click two points whose distance you know, such as the ends of the scale bar."],
  wipe: ["Erase", "Drag along a mark that is not a contour. Lines that you only cross are kept."],
  join: ["Join", "Click the loose end of one line and then that of another, or drag between them."],
  cut: ["Cut", "Drag across the place where two lines touch."],
  ink: ["Ink", "Click a contour. Lines of other colours are then ignored."],
  crop: ["Crop", "Drag a box around the map. Click to remove the box."],
} as const;

export type Tool = keyof typeof TOOLS;

export class Tools {
  tool: Tool = "height";
  onChange = (): void => {};
  readonly prompt: Prompt;
  /** The positions that the open form refers to. */
  private dots: Pair[] = [];

  constructor(
    private readonly sheet: Sheet,
    private readonly labelling: Labelling,
  ) {
    this.prompt = new Prompt(sheet);
    this.prompt.onClose = () => this.setDots([]);
    sheet.onStroke = (stroke) => this.use(stroke).catch((error) => reportError("action", error));
  }

  get sketch(): Sketch {
    const { stroke } = this.sheet;
    const { dots, tool } = this;
    if (!stroke || stroke.isClick) return { path: dots, dots };
    const { start, end } = stroke;
    if (tool === "wipe") return { path: stroke.path, width: this.labelling.reading?.wipeWidth, dots };
    return { path: tool === "crop" ? cornersOf(...start, end[0] - start[0], end[1] - start[1]) : [start, end], dots };
  }

  choose(tool: Tool): void {
    clearError("action");
    this.tool = tool;
    this.sheet.dragMoves = tool === "move";
    this.prompt.close();
  }

  private setDots(dots: Pair[]): void {
    this.dots = dots;
    this.onChange();
  }

  private async use(stroke: Stroke): Promise<void> {
    const { tool, labelling } = this;
    const { start, end, isClick } = stroke;
    const ends = isClick ? [...(this.dots.length === 1 ? this.dots : []), start] : [start, end];
    clearError("action");
    this.prompt.close();
    if (tool === "height") await (isClick ? this.askHeight(start) : this.numberAlong(start, end));
    else if (tool === "scale") this.askScale(ends);
    else if (tool === "wipe")
      labelling.change({ add: { edits: wipesAlong(stroke, labelling.reading?.wipeWidth ?? 8) } });
    else if (tool === "join") this.join(ends);
    else if (tool === "cut") labelling.change({ add: { edits: [[tool, ...start, ...end]] } });
    else if (tool === "crop") labelling.change({ set: { crop: isClick ? null : boxOf(start, end, this.sheet.size) } });
    else if (tool === "ink" && this.sheet.contains(start)) labelling.change({ set: await ask("ink", start) });
  }

  private join(ends: Pair[]): void {
    const [start, end] = ends;
    if (start && end) this.labelling.change({ add: { edits: [["join", ...start, ...end]] } });
    else this.setDots(ends);
  }

  private get quantity(): string {
    return this.labelling.reading?.isDepth ? "Depth" : "Height";
  }

  /** Returns the nearest given or printed height within reach. Only a printed height has `text`. */
  private heightNear(position: Pair): (Partial<Printed> & { pick: Pick }) | undefined {
    const { state, reading } = this.labelling;
    const heights = [...state.picks.map((pick) => ({ pick })), ...(reading?.printed.filter(({ text }) => text) ?? [])];
    return heights
      .filter(({ pick }) => distance(pick, position) * this.sheet.scale < NEAR)
      .sort((one, other) => distance(one.pick, position) - distance(other.pick, position))[0];
  }

  /** Asks for a new height, or for a correction to the given or printed height that was clicked. */
  private askHeight(clicked: Pair): void {
    const { labelling } = this;
    const old = this.heightNear(clicked);
    const position: Pair = old ? [old.pick[0], old.pick[1]] : clicked;
    if (!old && !this.sheet.contains(position)) return;
    const field = numberField(old?.pick[2]);
    const edits: Edit[] = old?.text ? [["ignore", ...old.text, ...old.text]] : [];
    const accept = () => {
      const { unit, set } = labelling.unitFor(field.value);
      const height = parseLength(field.value, unit);
      const picks: Pick[] = [[...position, height]];
      labelling.change({ add: { picks, edits: height === old?.pick[2] ? [] : edits }, set }, NEAR / this.sheet.scale);
    };
    this.setDots([position]);
    this.prompt.ask(position, {
      fields: [[`${this.quantity} in ${labelling.unit.symbol}`, field]],
      accept,
      remove: old && (() => labelling.change(old.text ? { add: { edits } } : { remove: { picks: [old.pick] } })),
    });
  }

  private async numberAlong(start: Pair, end: Pair): Promise<void> {
    const { labelling } = this;
    const { places } = await labelling.enqueue(() => ask<{ places: Pair[] }>("crossings", [...start, ...end]));
    const [first] = places;
    if (!first) throw new Error("That drag crosses no line. To move the map, use the right button or the Move tool.");
    const lowest = numberField(this.heightNear(first)?.pick[2]);
    const interval = numberField(labelling.interval);
    const accept = () => {
      const { unit, set } = labelling.unitFor(lowest.value, interval.value);
      const [base, step] = [parseLength(lowest.value, unit), parsePositive(interval.value, unit)];
      const picks = places.map((position, count): Pick => [...position, Number((base + count * step).toPrecision(12))]);
      labelling.change({ add: { picks }, set: { ...set, interval: step } });
    };
    this.setDots(places);
    this.prompt.ask(end, {
      fields: [
        [`${this.quantity} of the first of ${places.length}`, lowest],
        [labelling.reading?.isDepth ? "Increase in depth between lines" : "Rise between lines", interval],
      ],
      accept,
    });
  }

  private askScale(ends: Pair[]): void {
    const [start, end] = ends;
    this.setDots(ends);
    if (!start || !end || !distance(start, end)) return;
    const length = numberField();
    const unit = select(
      DISTANCE_UNITS.map((name) => [name, name]),
      () => {},
    );
    unit.value = this.labelling.unit.symbol === "ft" ? "ft" : "m";
    const accept = () => {
      const chosen = unitNamed(unit.value) ?? METRE;
      const metres = parsePositive(length.value, chosen) * chosen.metres;
      this.labelling.change({ set: { pixel_size: Number((metres / distance(start, end)).toPrecision(6)) } });
      this.tool = "height";
    };
    this.prompt.ask(end, {
      fields: [
        ["Distance", length],
        ["Unit", unit],
      ],
      accept,
    });
  }
}

/** Converts a stroke to straight wipe edits, each about as long as the stroke is wide. */
function wipesAlong({ path, start, end }: Stroke, width: number): Edit[] {
  const edits: Edit[] = [];
  let from = start;
  for (const to of path) {
    if (distance(from, to) < width && to !== end) continue;
    edits.push(["wipe", ...from, ...to]);
    from = to;
  }
  return edits;
}

function boxOf(start: Pair, end: Pair, size: Pair): Settings["crop"] {
  const within = (at: number, axis: 0 | 1) => Math.max(0, Math.min(size[axis], Math.round(at)));
  const [left, top] = [within(Math.min(start[0], end[0]), 0), within(Math.min(start[1], end[1]), 1)];
  const [right, bottom] = [within(Math.max(start[0], end[0]), 0), within(Math.max(start[1], end[1]), 1)];
  return right - left > 1 && bottom - top > 1 ? [left, top, right - left, bottom - top] : null;
}

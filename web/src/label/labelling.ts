// Synchronises the picks, edits and settings with the server's pipeline file, and fetches the resulting terrain.

import { pause } from "../dom";
import { METRE, typedUnit, type Unit } from "../numbers";
import { ask } from "../server";
import { clearError, reportError } from "./errors";
import type { Reading } from "./reading";

const POLL_INTERVAL = 1000; // milliseconds
const HEIGHT_UNITS = ["m", "ft", "fathom"];

/** A known height: x and y in pixels from the centre of the top left pixel, and then the height. */
export type Pick = [number, number, number];
export type EditKind = "join" | "cut" | "wipe" | "erase" | "ignore";
export type Edit = [EditKind, number, number, number, number];

export interface Settings {
  interval: number | null;
  /** The size of a pixel on the ground, in metres. */
  pixel_size: number | null;
  height_unit: string | null;
  depths: boolean | null;
  ink: string | null;
  /** The region to read, as left, top, width and height in pixels. */
  crop: [number, number, number, number] | null;
}

interface Rows {
  picks: Pick[];
  edits: Edit[];
}

export interface State extends Rows {
  settings: Settings;
  savedIn: string | null;
}

export interface Change {
  add?: Partial<Rows>;
  remove?: Partial<Rows>;
  set?: Partial<Settings>;
}

export class Labelling {
  reading: Reading | null = null;
  /** Is called after each new state or reading. */
  onChange = (): void => {};
  onReading = async (_: Reading): Promise<void> => {};
  private readonly undoStack: Change[] = [];
  private requests: Promise<unknown> = Promise.resolve();
  private unsaved = 0;
  private isReading = false;
  private isStale = true;

  constructor(public state: State) {}

  get isBusy(): boolean {
    return this.unsaved > 0 || this.isReading || this.isStale;
  }

  get canUndo(): boolean {
    return this.undoStack.length > 0;
  }

  get interval(): number | null {
    return this.state.settings.interval ?? this.reading?.found.interval.value ?? null;
  }

  get unit(): Unit {
    return this.reading?.unit ?? METRE;
  }

  /** Returns the unit in which to save typed heights. If the map's unit is unknown, a typed unit sets it. */
  unitFor(...typed: string[]): { unit: Unit; set: Partial<Settings> } {
    const isOpen = this.reading?.unit.isAssumed && !this.state.settings.height_unit;
    const given = isOpen && typed.map(typedUnit).find((unit) => unit && HEIGHT_UNITS.includes(unit.symbol));
    return given ? { unit: given, set: { height_unit: given.symbol } } : { unit: this.unit, set: {} };
  }

  /**
   * Saves a change. Each height that it adds replaces any other height on the same line.
   * `reach` is the distance in the image's pixels by which such a height may have missed its line.
   */
  change({ add, remove, set = {} }: Change, reach = 0): void {
    this.send(async () => {
      const placed = add?.picks && (await ask<Change>("place", { picks: add.picks, reach, interval: this.interval }));
      const [added, removed] = [
        { ...add, ...placed?.add },
        { ...remove, ...placed?.remove },
      ];
      const names = Object.keys(set) as (keyof Settings)[];
      const before = Object.fromEntries(names.map((name) => [name, this.state.settings[name]]));
      const state = await ask<State>("change", { add: added, remove: removed, set });
      this.undoStack.push({ add: removed, remove: added, set: before });
      return state;
    });
  }

  undo(): void {
    if (this.canUndo || this.unsaved) this.send(() => ask<State>("change", this.undoStack.pop() ?? {}));
  }

  /** Runs a request after all earlier ones, so that the server has the same state as the page. */
  enqueue<Answer>(request: () => Promise<Answer>): Promise<Answer> {
    const answer = this.requests.then(request);
    this.requests = answer.catch(() => {});
    return answer;
  }

  /** Polls the server indefinitely, since another tab or an editor may also change the pipeline. */
  async poll(): Promise<void> {
    this.read();
    for (;;) {
      await pause(POLL_INTERVAL);
      try {
        await this.enqueue(async () => this.setState(await ask<State>("state")));
        if (clearError("server")) {
          clearError("action");
          this.invalidate(); // A reading may have failed for the same reason.
        }
      } catch (error) {
        reportError("server", error);
      }
    }
  }

  private async send(request: () => Promise<State>): Promise<void> {
    clearError("action");
    this.unsaved++;
    this.onChange();
    try {
      await this.enqueue(async () => this.setState(await request()));
    } catch (error) {
      reportError("action", `That change was not saved. ${(error as Error).message}`);
    }
    this.unsaved--;
    this.onChange();
  }

  private setState(state: State): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.invalidate();
  }

  private invalidate(): void {
    this.isStale = true;
    this.onChange();
    this.read();
  }

  /** Asks the server to read the map. Changes that arrive meanwhile are combined into one further request. */
  private async read(): Promise<void> {
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale) {
      this.isStale = false;
      try {
        this.reading = await this.enqueue(() => ask<Reading>("reading"));
        this.onChange();
        await this.onReading(this.reading);
        clearError("reading");
      } catch (error) {
        reportError("reading", error);
      }
    }
    this.isReading = false;
    this.onChange();
  }
}

// The picks, edits and settings, which scenec keeps in a pipeline, and what it reads from the map with them.

import { showError } from "../banner";
import { pause } from "../dom";
import type { Manifest, Pair } from "../scene/manifest";
import { ask } from "../server";

const ASK_EVERY = 1000; // milliseconds

/** x and y in pixels from the middle of the top left one, and the height. */
export type Pick = [number, number, number];
export type EditKind = "join" | "cut" | "wipe" | "erase";
export type Edit = [EditKind, number, number, number, number];

export interface Settings {
  interval: number | null;
  /** In metres. */
  pixel_size: number | null;
  height_unit: string | null;
  depths: boolean | null;
  ink: string | null;
  /** Left, top, width and height. */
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

export interface Reading {
  /** Whether the file, the control points or the map itself gives the scale. */
  hasPlace: boolean;
  notes: string[];
  /** Why there is no terrain, or why a pick was set aside. */
  trouble?: string;
  /** Why a conversion would reject the terrain that is shown, other than for the places in `rings`. */
  objection?: string;
  /** The address of the lines, coloured by height. */
  lines?: string;
  terrain?: Manifest;
  summary?: string;
  interval?: number | null;
  /** The heights that were read on the map itself. */
  printed?: Pick[];
  suspects?: Pick[];
  /** Where a click would settle most, and the share of the ground that is not settled. */
  rings?: Pair[];
  doubt?: number;
  wipeWidth?: number;
}

export class Work {
  reading: Reading | null = null;
  /** Hears of each new state or reading. */
  onChange = (): void => {};
  onReading = async (_: Reading): Promise<void> => {};
  private readonly undoing: Change[] = [];
  private requests: Promise<unknown> = Promise.resolve();
  private unsaved = 0;
  private isReading = false;
  private isStale = true;

  constructor(public state: State) {}

  get isBusy(): boolean {
    return this.unsaved > 0 || this.isReading || this.isStale;
  }

  get canUndo(): boolean {
    return this.undoing.length > 0;
  }

  get interval(): number | null {
    return this.state.settings.interval ?? this.reading?.interval ?? null;
  }

  change(change: Change): void {
    const names = Object.keys(change.set ?? {}) as (keyof Settings)[];
    const before = Object.fromEntries(names.map((name) => [name, this.state.settings[name]]));
    this.undoing.push({ add: change.remove, remove: change.add, set: before });
    this.send(change);
  }

  undo(): void {
    const change = this.undoing.pop();
    if (change) this.send(change);
  }

  /** Runs after all that has been sent, so that it sees the work as the page does. */
  inTurn<Answer>(request: () => Promise<Answer>): Promise<Answer> {
    const answer = this.requests.then(request);
    this.requests = answer.catch(() => {});
    return answer;
  }

  /** For ever. Another tab, or an editor, may change the pipeline too. */
  async follow(): Promise<void> {
    let lastError = "";
    this.read();
    for (;;) {
      await pause(ASK_EVERY);
      const error = await this.inTurn(() => ask<State>("state")).then(
        (state) => void this.take(state),
        (reason: Error) => reason.message,
      );
      if ((error ?? "") !== lastError) showError(error ?? "");
      lastError = error ?? "";
    }
  }

  private async send(change: Change): Promise<void> {
    this.unsaved++;
    this.onChange();
    try {
      this.take(await this.inTurn(() => ask<State>("change", change)));
    } catch (error) {
      showError(`That change is not saved: ${(error as Error).message}`);
    }
    this.unsaved--;
    this.onChange();
  }

  private take(state: State): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.isStale = true;
    this.onChange();
    this.read();
  }

  /** Changes that come while it reads are read together afterwards. */
  private async read(): Promise<void> {
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale) {
      this.isStale = false;
      try {
        this.reading = await this.inTurn(() => ask<Reading>("reading"));
        this.onChange();
        await this.onReading(this.reading);
      } catch (error) {
        showError(error);
      }
    }
    this.isReading = false;
    this.onChange();
  }
}

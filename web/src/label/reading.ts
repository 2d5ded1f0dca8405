// The result of reading the map. plugins/scenec_plugins/contours/labelling/preview.py writes it.

import type { Unit } from "../numbers";
import type { Manifest, Pair } from "../scene/manifest";
import type { Pick, Settings } from "./labelling";

export interface Step {
  topic: "suspect" | "unit" | "scale" | "interval" | "problem" | "note" | "heights" | "lines" | "check" | "ready";
  text: string;
  /** The caption of a button that moves on to the next step. */
  skip: string | null;
  /** The captions of buttons that answer the step's question, and the settings that each one changes. */
  choices: Record<string, Partial<Settings>>;
}

/** The value that is used for a setting that the user has not given. */
interface Found<Value> {
  value: Value;
  source: string;
}

/** A height that was read on the map itself. */
export interface Printed {
  pick: Pick;
  /** The centre of the printed number, or null if the height comes from a line's colour. */
  text: Pair | null;
  isUsed: boolean;
}

export interface Reading {
  /** What the user should do, most important first. */
  advice: Step[];
  /** The unit of the map's heights. */
  unit: Unit & { isAssumed: boolean };
  isDepth: boolean;
  found: Record<"interval" | "pixel_size", Found<number | null>> & Record<"height_unit" | "depths", Found<string>>;
  summary: string | null;
  notes: string[];
  /** The URL of an image of the lines, coloured by height. */
  lines?: string;
  terrain?: Manifest;
  printed: Printed[];
  suspects: Pick[];
  /** The pixels at which another pick would help most. */
  suggestedPicks: Pair[];
  wipeWidth: number;
}

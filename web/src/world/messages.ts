// The data that the page and the world's frame exchange.

/** A world with everything that is needed to run it. core/scenec/browser/worlds.py writes it. */
export interface World {
  /** The HTML of the frame. */
  frame: string;
  /** The name of the main file, in `files`. */
  main: string;
  /** The world's files by name, each gzipped and in base64. */
  files: Record<string, string>;
  /** The name in `files` for each URL that a Script contains. */
  scriptFiles: Record<string, string>;
  /** The parts of X_ITE that this world needs, encoded like `files`. Components are in the order of loading. */
  player: Record<string, string>;
}

/** The first message to the frame. It also transfers the port for all the other messages. */
export interface Start {
  world: World;
  antialias: boolean;
}

export type Command = { kind: "viewpoint"; number: number } | { kind: "movement"; name: string } | { kind: "fit" };

export interface Navigation {
  kind: "navigation";
  viewpoints: string[];
  movement: string;
}

/** A message from the frame. The world's Scripts can forge one, so its values must be treated as untrusted text. */
export type Report =
  | { kind: "started" | "failed" }
  | Navigation
  | { kind: "link"; addresses: string[] }
  | { kind: "warning"; text: string };

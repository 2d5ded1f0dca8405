// What scenec says of a scene, beside its GLB. core/scenec/browser/views.py writes it.

export type Pair = [number, number];
export type Triple = [number, number, number];

export interface Manifest {
  /** The GLB's address. */
  model: string;
  /** Whether its first camera is meant as the first view. */
  opensAtViewpoint: boolean;
  terrains: TerrainFacts[];
  /** Rise over run, where the scene is only terrain and has no lights of its own. */
  slope: number | null;
  background: Background | null;
  warnings?: string[];
}

/** All in the height field's own frame. */
export interface TerrainFacts {
  /** The name of an empty node that has that frame. */
  node: string;
  /** The lowest and the highest, in metres. */
  heights: Pair;
  /** The address of its 3D Tiles, where it is not in the GLB. */
  tileset?: string;
  planet?: PlanetFacts;
  /** On a planet: the lowest and the highest corner of a box round it. That of its tiles is much looser. */
  corners?: [Triple, Triple];
  /** On a plane: the X and Z of its middle, and its lengths along those. */
  center?: Pair;
  size?: Pair;
  map?: MapFacts;
}

export interface PlanetFacts {
  center: Triple;
  /** At the equator and at the poles. */
  radii: Pair;
  /** A height h stands at h × exaggeration + rise above the ellipsoid. */
  exaggeration: number;
  rise: number;
}

export interface MapFacts {
  /** The rows that give the map's x and y from (X, Z, 1). */
  fromGround?: [Triple, Triple];
  name?: string;
  /** Longitude and latitude on an even lattice, whose rows run from north to south. */
  degrees?: Pair[][];
}

/** An angle in radians, and the sRGB colour there. */
export type Band = [number, Triple];
export type Side = "front" | "back" | "left" | "right" | "top" | "bottom";

export interface Background {
  /** From straight up. */
  sky: Band[];
  /** From straight down. */
  ground: Band[];
  panorama: Partial<Record<Side, string>>;
}

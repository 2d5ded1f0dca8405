// The metadata that scenec sends with a scene's GLB. core/scenec/browser/views.py writes it.

import type { World } from "../world/messages";

export type Pair = [number, number];
export type Triple = [number, number, number];

export interface Manifest {
  /** The URL of the GLB. */
  model: string;
  /** Whether the view should start at the scene's first camera. */
  opensAtViewpoint: boolean;
  /** Each entry names an empty marker node that has the terrain's coordinate frame. */
  terrains: (TerrainMetadata & { node: string })[];
  /** Whether the scene's lengths are in metres. */
  hasUnit: boolean;
  up: "y" | "unknown";
  character: Character | null;
  /** The typical slope (rise over run) if the scene is only terrain and has no lights, and otherwise null. */
  slope: number | null;
  background: Background | null;
  warnings?: string[];
  /** The scene as a world that can be run, if it has behaviour. */
  world?: World;
}

export interface Character {
  /** The direction that the character faces, in radians about +Y from +Z. */
  heading: number;
  /** The minimum and maximum corners of a box around the upper body and the reach of its arms, for a signer. */
  signingSpace?: [Triple, Triple];
}

/** The metadata of one height field, in the field's local coordinates. core/scenec/terrain/metadata.py writes it. */
export interface TerrainMetadata {
  /** The minimum and maximum heights, in metres. */
  heights: Pair;
  /** False if the horizontal distances are arbitrary, because the map's scale is unknown. */
  hasScale?: boolean;
  /** Whether the field is modelled and not surveyed, so that its transform is a part of its true shape. */
  isScenery?: boolean;
  /** The URL of the terrain's 3D Tiles, if it is not in the GLB. */
  tileset?: string;
  planet?: PlanetMetadata;
  /** The minimum and maximum corners of a tiled globe's bounding box. The tileset's own bounds are much looser. */
  corners?: [Triple, Triple];
  /** The X and Z of planar terrain's centre. `size` has its extent along those axes. */
  center?: Pair;
  size?: Pair;
  map?: MapMetadata;
}

export interface PlanetMetadata {
  center: Triple;
  /** The equatorial and polar radii. */
  radii: Pair;
  /** A height h is drawn at h × exaggeration + rise above the ellipsoid. */
  exaggeration: number;
  rise: number;
}

export interface MapMetadata {
  /** The two rows of the affine matrix that maps (X, Z, 1) to map coordinates x and y. */
  fromGround?: [Triple, Triple];
  name?: string;
  /** Longitude and latitude on a regular lattice, whose rows run from north to south. */
  degrees?: Pair[][];
  /** The equatorial and polar radii of the planet that `degrees` refers to. */
  radii?: Pair;
}

/** One stop of a gradient: an angle in radians, and the sRGB colour at that angle. */
export type Band = [number, Triple];
export type Side = "front" | "back" | "left" | "right" | "top" | "bottom";

export interface Background {
  /** The sky gradient, with angles measured from the zenith. */
  sky: Band[];
  /** The ground gradient, with angles measured from the nadir. */
  ground: Band[];
  panorama: Partial<Record<Side, string>>;
}

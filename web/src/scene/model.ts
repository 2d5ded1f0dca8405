// Loads a scene's GLB, and any tilesets that its manifest lists.

import {
  type AnimationClip,
  Camera,
  Light,
  type Object3D,
  Points,
  PointsMaterial,
  SkinnedMesh,
  type Vector3,
} from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { lengths, unitless } from "../numbers";
import type { Character, Manifest } from "./manifest";
import { upAmong, Y_UP, Z_UP } from "./pose";
import { type Shape, shapesIn } from "./shapes";
import { SkinnedLines } from "./skinning";
import type { Stage } from "./stage";
import { Terrain, type TerrainLocation } from "./terrain";
import { TileSet, type TilesRendererClass } from "./tiles";

const POINT_SIZE = 3; // pixels

export interface Gloss {
  time: number;
  gloss: string;
}

export interface Clip {
  animation: AnimationClip;
  glosses: Gloss[];
  loops: boolean;
  autoplay: boolean;
}

export class Model {
  readonly root: Object3D;
  readonly clips: Clip[];
  readonly cameras: Camera[] = [];
  readonly lights: Light[] = [];
  readonly terrains: Terrain[] = [];
  readonly shapes: Shape[];
  readonly slope: number | null;
  readonly character: Character | null;
  readonly up: Vector3;
  /** The objects that are nodes in the file, depth first. This excludes the objects that three.js adds. */
  readonly parts = new Set<Object3D>();
  /** The application data of each part that has any, such as a robot joint's limits. */
  readonly properties = new Map<Object3D, object>();
  private readonly hasUnit: boolean;

  static async load(manifest: Manifest, stage: Stage, TilesRenderer?: TilesRendererClass): Promise<Model> {
    const gltf = await new GLTFLoader().loadAsync(manifest.model);
    const addTiles = ({ metadata: { tileset, corners }, frame }: Terrain) => {
      if (tileset && TilesRenderer)
        frame.add(new TileSet(new TilesRenderer(new URL(tileset, location.href).href), corners, stage));
    };
    const model = new Model(gltf, manifest, addTiles, await SkinnedLines.among(gltf));
    await Promise.all(model.tileSets.map((tiles) => tiles.ready));
    return model;
  }

  private constructor(
    gltf: GLTF,
    manifest: Manifest,
    addTiles: (terrain: Terrain) => void,
    private readonly skinnedLines: SkinnedLines[],
  ) {
    this.root = gltf.scene;
    this.slope = manifest.slope;
    this.character = manifest.character;
    this.clips = gltf.animations.map((animation) => ({
      animation,
      glosses: glossesOf(animation),
      ...playbackOf(animation),
    }));
    const metadataByNode = new Map(manifest.terrains.map((metadata) => [metadata.node, metadata]));
    this.root.traverse((object) => {
      const metadata = metadataByNode.get(object.userData.name);
      const terrain = metadata ? new Terrain(metadata, object, this.root) : Terrain.storedIn(object, this.root);
      const node = gltf.parser.json.nodes?.[gltf.parser.associations.get(object)?.nodes ?? -1];
      if (terrain) this.terrains.push(terrain);
      if (node && !metadata) this.parts.add(object);
      if (node?.extras instanceof Object) this.properties.set(object, node.extras);
      if (object.userData.gltfExtensions?.KHR_node_visibility?.visible === false) object.visible = false;
      if (object instanceof Camera) this.cameras.push(object);
      if (object instanceof Light) this.lights.push(object);
      // A skinned mesh's bounds are valid for only one pose.
      if (object instanceof SkinnedMesh) object.frustumCulled = false;
      if (object instanceof Points && object.material instanceof PointsMaterial) object.material.size = POINT_SIZE;
    });
    this.terrains.forEach(addTiles);
    this.shapes = shapesIn(this.root);
    this.hasUnit = manifest.hasUnit && this.terrains.every(({ metadata }) => metadata.hasScale !== false);
    // A file that states no up axis, such as STL, is shown as a slicer shows it.
    if (manifest.up === "unknown") this.up = Z_UP;
    else this.up = this.terrains.length || this.character ? Y_UP : upAmong(this.cameras);
  }

  /** Updates the world matrices and the skinned lines. Call this after moving any node. */
  updatePose(): void {
    this.root.updateMatrixWorld(true);
    for (const lines of this.skinnedLines) lines.pose();
  }

  /** Formats lengths in the scene. They have a unit only if the scene has one. */
  lengths(...values: number[]): string {
    return this.hasUnit ? lengths(...values) : unitless(...values);
  }

  /** Returns the height and coordinates of a world-space point, or null if the point is not on any terrain. */
  locationAt(point: Vector3): TerrainLocation | null {
    return this.terrains.map((terrain) => terrain.locationAt(point)).find(Boolean) ?? null;
  }

  get tileSets(): TileSet[] {
    return this.terrains.flatMap(({ frame }) => frame.children.filter((child) => child instanceof TileSet));
  }

  partsUnder(part: Object3D): Object3D[] {
    return part.children.filter((child) => this.parts.has(child));
  }

  /** Returns the part that a click on an object selects. That is the nearest part with a name, if there is one. */
  partOf(object: Object3D): Object3D {
    let part = object;
    while (!this.parts.has(part) && part.parent) part = part.parent;
    let named = part;
    while (!nameOf(named) && named.parent && this.parts.has(named.parent)) named = named.parent;
    return nameOf(named) ? named : part;
  }
}

/** Returns an object's name in the file. three.js removes some characters from `name`, and makes it unique. */
export function nameOf(object: Object3D): string {
  return typeof object.userData.name === "string" ? object.userData.name : "";
}

/** Reads a clip's playback settings from its glTF extras. By default, a clip loops and starts by itself. */
function playbackOf({ userData }: AnimationClip): Pick<Clip, "loops" | "autoplay"> {
  const playback = userData.playback as Partial<Clip> | null | undefined;
  return { loops: playback?.loops !== false, autoplay: playback?.autoplay !== false };
}

function glossesOf({ userData }: AnimationClip): Gloss[] {
  const entries = Array.isArray(userData.glosses) ? userData.glosses : [];
  return entries.filter((entry) => typeof entry?.time === "number" && typeof entry.gloss === "string");
}

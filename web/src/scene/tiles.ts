// Displays terrain as 3D Tiles, which gain detail as the camera approaches.

import type { TilesRenderer } from "3d-tiles-renderer/three";
import { Box3, Group, type Object3D } from "three";
import type { Triple } from "./manifest";
import type { Stage } from "./stage";

const PIXELS_OF_ERROR = 10;

export type TilesRendererClass = typeof TilesRenderer;

export class TileSet extends Group {
  /** The bounding box of all the tiles, in local coordinates. */
  readonly bounds = new Box3();
  /** Resolves when the bounding box is known. */
  readonly ready: Promise<void>;

  constructor(
    private readonly tiles: TilesRenderer,
    corners: [Triple, Triple] | undefined,
    private readonly stage: Stage,
  ) {
    super();
    this.rotation.x = -Math.PI / 2; // 3D Tiles have Z up.
    if (corners) this.bounds.setFromArray(corners.flatMap(([x, y, z]) => [x, -z, y]));
    this.add(tiles.group);
    tiles.errorTarget = PIXELS_OF_ERROR;
    tiles.setCamera(stage.camera);
    tiles.addEventListener("needs-update", stage.redraw);
    this.ready = new Promise((resolve, reject) => {
      tiles.addEventListener("load-error", ({ error }) => reject(error));
      tiles.addEventListener("load-root-tileset", () => {
        if (!corners) tiles.getBoundingBox(this.bounds);
        resolve();
      });
    });
    this.refine();
  }

  /** Loads and selects the tiles for the current view. Call this before each frame. */
  refine(): void {
    this.tiles.setResolutionFromRenderer(this.stage.camera, this.stage.renderer);
    this.tiles.update();
  }

  close(): void {
    this.tiles.dispose();
  }
}

/** Checks whether an object belongs to a tile that finer tiles replace as the camera approaches. */
export function isCoarseTile({ userData }: Object3D): boolean {
  return userData.tile?.children?.length > 0;
}

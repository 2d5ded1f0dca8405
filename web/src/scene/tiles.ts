// Displays terrain as 3D Tiles, which gain detail as the camera approaches.

import { TilesRenderer } from "3d-tiles-renderer/three";
import { Box3, Group, type Material, Mesh, type Object3D, ShaderChunk } from "three";
import type { Triple } from "./manifest";
import type { Stage } from "./stage";

const PIXELS_OF_ERROR = 10;

export class TileSet extends Group {
  /** The bounding box of all the tiles, in local coordinates. */
  readonly bounds = new Box3();
  /** Resolves when the bounding box is known. */
  readonly ready: Promise<void>;
  private readonly tiles: TilesRenderer;

  constructor(
    address: string,
    corners: [Triple, Triple] | undefined,
    private readonly stage: Stage,
  ) {
    super();
    const tiles = new TilesRenderer(new URL(address, location.href).href);
    this.tiles = tiles;
    this.rotation.x = -Math.PI / 2; // 3D Tiles have Z up.
    if (corners) this.bounds.setFromArray(corners.flatMap(([x, y, z]) => [x, -z, y]));
    this.add(tiles.group);
    tiles.errorTarget = PIXELS_OF_ERROR;
    tiles.setCamera(stage.camera);
    tiles.addEventListener("needs-update", stage.redraw);
    tiles.addEventListener("load-model", ({ scene }) => scene.traverse(shadeAsGround));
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

/**
 * Lights both sides of a tile's triangles like the ground. The strips that join tiles may face backwards, and would
 * otherwise appear as dotted dark lines.
 */
function shadeAsGround(tile: Object3D): void {
  if (!(tile instanceof Mesh)) return;
  (tile.material as Material).onBeforeCompile = (shader) => {
    const unflipped = ShaderChunk.normal_fragment_begin.replace("gl_FrontFacing", "true");
    shader.fragmentShader = shader.fragmentShader.replace("#include <normal_fragment_begin>", unflipped);
  };
}

// Moves skinned lines and points with their joints. three.js skins only triangles.

import { type Line, Matrix4, Mesh, type Object3D, type Points, type Skeleton, SkinnedMesh, Vector3 } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { forgetBounds } from "./bounds";
import { isPrimitive } from "./shapes";

export class SkinnedLines {
  /** A mesh that is never drawn. It keeps the vertices at rest, and computes their positions in the world. */
  private readonly source: SkinnedMesh;

  private constructor(
    private readonly drawn: Line | Points,
    skeleton: Skeleton,
  ) {
    this.source = new SkinnedMesh(drawn.geometry);
    this.source.bind(skeleton, new Matrix4());
    this.source.morphTargetInfluences = drawn.morphTargetInfluences;
    drawn.geometry = drawn.geometry.clone();
    drawn.geometry.morphAttributes = {};
    drawn.frustumCulled = false;
  }

  /** Returns the skinned lines and points of a file. */
  static async among({ scene, parser }: GLTF): Promise<SkinnedLines[]> {
    const nodeOf = (object: Object3D | null) =>
      parser.json.nodes[(object && parser.associations.get(object)?.nodes) ?? -1];
    const found: Promise<SkinnedLines>[] = [];
    scene.traverse((object) => {
      if (!isPrimitive(object) || object instanceof Mesh || !object.geometry.hasAttribute("skinWeight")) return;
      // The primitives of a mesh that has several are children of its node.
      const skin = (nodeOf(object) ?? nodeOf(object.parent) ?? nodeOf(object.parent?.parent ?? null))?.skin;
      if (skin === undefined) return;
      found.push(parser.getDependency("skin", skin).then((skeleton) => new SkinnedLines(object, skeleton)));
    });
    return Promise.all(found);
  }

  /** Moves the vertices. The world matrices of the joints must be up to date. */
  pose(): void {
    const positions = this.drawn.geometry.getAttribute("position");
    const toLocal = this.drawn.matrixWorld.clone().invert();
    const point = new Vector3();
    for (let vertex = 0; vertex < positions.count; vertex++) {
      const { x, y, z } = this.source.getVertexPosition(vertex, point).applyMatrix4(toLocal);
      positions.setXYZ(vertex, x, y, z);
    }
    positions.needsUpdate = true;
    forgetBounds(this.drawn.geometry);
  }
}

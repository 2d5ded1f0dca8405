// The room that a clip's motion takes.

import { type Box3, SkinnedMesh, Vector3 } from "three";
import type { Playback } from "./playback";
import { boundsOf, type Shape } from "./shapes";

const POSES = 16;
const VERTICES = 300; // of each skinned mesh, in each pose
const LONGEST_WAY = 30; // times the largest pose. From further off, it would be a speck.

/** In the world, round the shapes all through the clip. Of a very long way, only where they are now. */
export function sweptBounds(shapes: Shape[], playback: Playback | null): Box3 {
  const present = boundsOf(shapes);
  if (!playback?.duration) return present;
  const { time, duration } = playback;
  const swept = present.clone();
  let largest = reachOf(present);
  for (let number = 0; number <= POSES; number++) {
    playback.seek((duration * number) / POSES);
    const pose = roughBounds(shapes);
    swept.union(pose);
    largest = Math.max(largest, reachOf(pose));
  }
  playback.seek(time);
  return reachOf(swept) > LONGEST_WAY * largest ? present : swept;
}

function roughBounds(shapes: Shape[]): Box3 {
  const bounds = boundsOf(shapes.filter((shape) => !(shape instanceof SkinnedMesh)));
  const point = new Vector3();
  for (const mesh of shapes.filter((shape) => shape instanceof SkinnedMesh)) {
    const { count } = mesh.geometry.getAttribute("position");
    for (let vertex = 0; vertex < count; vertex += Math.ceil(count / VERTICES)) {
      bounds.expandByPoint(mesh.getVertexPosition(vertex, point).applyMatrix4(mesh.matrixWorld));
    }
  }
  return bounds;
}

function reachOf(box: Box3): number {
  return box.getSize(new Vector3()).length();
}

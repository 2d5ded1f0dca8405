// Computes the bounding box that a scene sweeps out during an animation clip.

import { type Box3, Vector3 } from "three";
import { boundsOf, roughBoundsOf } from "./bounds";
import type { Playback } from "./playback";
import type { Shape } from "./shapes";

const POSES = 16;
// times the size of the largest pose. Framing a longer path would make the model too small to see.
const MAX_PATH = 30;

/**
 * Returns the world-space bounds of the shapes over the whole clip, or their current bounds if the path is very long.
 */
export function sweptBounds(shapes: Shape[], playback: Playback | null): Box3 {
  const current = boundsOf(shapes);
  if (!playback?.duration) return current;
  const { time, duration } = playback;
  const swept = current.clone();
  let largest = diagonalOf(current);
  for (let number = 0; number <= POSES; number++) {
    playback.seek((duration * number) / POSES);
    const pose = roughBoundsOf(shapes);
    swept.union(pose);
    largest = Math.max(largest, diagonalOf(pose));
  }
  playback.seek(time);
  return diagonalOf(swept) > MAX_PATH * largest ? current : swept;
}

function diagonalOf(box: Box3): number {
  return box.getSize(new Vector3()).length();
}

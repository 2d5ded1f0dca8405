// Computes the distance between two points of a scene. On terrain, it is the distance on the real ground.

import { MathUtils, type Vector3 } from "three";
import { lengths } from "../numbers";
import type { Pair } from "../scene/manifest";
import type { Model } from "../scene/model";

/** Describes the distance between two world-space points, and their difference in height. */
export function describeDistance(model: Model, first: Vector3, second: Vector3): string {
  const [from, to] = [model.locationAt(first), model.locationAt(second)];
  if (!from || !to || from.terrain.metadata.isScenery) {
    const offset = model.root.worldToLocal(first.clone()).sub(model.root.worldToLocal(second.clone()));
    const distance = model.lengths(offset.length());
    const hasHeight = model.up.y === 1 && !model.terrains.some(({ metadata }) => metadata.planet);
    return hasHeight ? `${distance}, of which ${model.lengths(Math.abs(offset.y))} in height` : distance;
  }
  const { frame, metadata } = from.terrain;
  const rise = Math.abs(from.height - to.height);
  if (metadata.hasScale === false) return `${lengths(rise)} in height; the map's scale is unknown`;
  const radii = metadata.planet?.radii ?? metadata.map?.radii;
  const across =
    radii && from.degrees && to.degrees
      ? geodesic(from.degrees, to.degrees, radii)
      : frame.worldToLocal(first.clone()).sub(frame.worldToLocal(second.clone())).setY(0).length();
  const path = metadata.planet ? " along the surface" : "";
  return `${lengths(Math.hypot(across, rise))}${path}, of which ${lengths(rise)} in height`;
}

/** Returns the length of the shortest path on an ellipsoid, by Lambert's formula. */
function geodesic(from: Pair, to: Pair, [a, b]: Pair): number {
  const reduced = ([, latitude]: Pair) => Math.atan((b / a) * Math.tan(MathUtils.degToRad(latitude)));
  const [first, second] = [reduced(from), reduced(to)];
  const sineSquared = (angle: number) => Math.sin(angle) ** 2;
  const [mean, half] = [sineSquared((first + second) / 2), sineSquared((second - first) / 2)];
  const haversine = half + Math.cos(first) * Math.cos(second) * sineSquared(MathUtils.degToRad(to[0] - from[0]) / 2);
  const angle = 2 * Math.asin(Math.sqrt(Math.min(haversine, 1)));
  if (haversine <= 0 || haversine >= 1) return a * angle;
  const x = ((angle - Math.sin(angle)) * mean * (1 - half)) / (1 - haversine);
  const y = ((angle + Math.sin(angle)) * (1 - mean) * half) / haversine;
  return a * angle - ((a - b) / 2) * (x + y);
}

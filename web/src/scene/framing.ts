// Computes camera positions from which a bounding box fills the view.

import { type Box3, MathUtils, Matrix4, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import type { Model } from "./model";
import { Y_UP } from "./pose";

const FILL = 0.9;

/** Returns the default direction from a box to the camera: slightly above and to the right, and never end-on. */
export function defaultDirection(box: Box3, { terrains, character, up }: Model): Vector3 {
  const isTerrain = terrains.length > 0;
  const upright = new Quaternion().setFromUnitVectors(up, Y_UP);
  const size = box.getSize(new Vector3()).applyQuaternion(upright);
  const [x, y, z] = [Math.abs(size.x), Math.abs(size.y), Math.abs(size.z)];
  const isFlat = isTerrain || y < Math.min(x, z) / 8;
  const front = character?.heading ?? (z > 2 * x && z > y ? 0.85 : 0);
  const azimuth = isTerrain ? 0 : front + 0.4;
  return new Vector3().setFromSphericalCoords(1, isFlat ? 0.85 : 1.3, azimuth).applyQuaternion(upright.invert());
}

/** Returns the nearest camera position, in a direction from the box's centre, that shows the whole box. */
export function eyeFor(box: Box3, direction: Vector3, up: Vector3, camera: PerspectiveCamera): Vector3 {
  const center = box.getCenter(new Vector3());
  const toCamera = new Matrix4().lookAt(direction, new Vector3(), up).invert();
  const spread = Math.tan(MathUtils.degToRad(camera.fov) / 2) * FILL;
  let distance = 0;
  for (const x of [box.min.x, box.max.x]) {
    for (const y of [box.min.y, box.max.y]) {
      for (const z of [box.min.z, box.max.z]) {
        const corner = new Vector3(x, y, z).sub(center).applyMatrix4(toCamera);
        const extent = Math.max(Math.abs(corner.x) / camera.aspect, Math.abs(corner.y));
        distance = Math.max(distance, corner.z + extent / spread);
      }
    }
  }
  const minimum = 0.55 * box.getSize(new Vector3()).dot(new Vector3(...direction.toArray().map(Math.abs)));
  return center.addScaledVector(direction, Math.max(distance, minimum) || 1);
}

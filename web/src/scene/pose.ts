// How one of the scene's cameras stands.

import { type Camera, Matrix4, Quaternion, Vector3 } from "three";

export const Y_UP = new Vector3(0, 1, 0);
export const Z_UP = new Vector3(0, 0, 1);

/** In the world. Exaggeration shears its frame, so this goes by where it looks. */
export function turnOf(viewpoint: Camera): Quaternion {
  const ahead = viewpoint.getWorldDirection(new Vector3());
  const up = Y_UP.clone().transformDirection(viewpoint.matrixWorld);
  return new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(new Vector3(), ahead, up));
}

/** +Y for a camera that stands level. One that leans or looks steeply up, as in a file with Z up, may have +Z. */
export function upFor(turn: Quaternion): Vector3 {
  const right = new Vector3(1, 0, 0).applyQuaternion(turn);
  const own = Y_UP.clone().applyQuaternion(turn);
  const ahead = new Vector3(0, 0, -1).applyQuaternion(turn);
  const axes = ahead.y > Math.SQRT1_2 ? [Z_UP, Y_UP] : [Y_UP, Z_UP];
  return axes.find((axis) => Math.abs(right.dot(axis)) < 1e-3 && own.dot(axis) > 0.1) ?? own;
}

/** The scene's, as far as its cameras tell. */
export function upAmong(cameras: Camera[]): Vector3 {
  const ups = cameras.map((camera) => upFor(turnOf(camera)));
  return 2 * ups.filter((up) => up === Z_UP).length > ups.length ? Z_UP : Y_UP;
}

// Computes the exact bounding box of shapes from their vertices, in their current pose.

import { Box3, type BufferGeometry, type Matrix4, Mesh, SkinnedMesh, Vector3 } from "three";
import type { Primitive, Shape } from "./shapes";
import { TileSet } from "./tiles";

/** The vertices that a geometry draws, and their box. Several geometries may share one list of vertices. */
interface DrawnVertices {
  indices: Uint32Array;
  box: Box3;
}

const SAMPLE_SIZE = 300; // vertices of each shape
const drawnByGeometry = new WeakMap<BufferGeometry, DrawnVertices>();

/** Returns the world-space box of the shapes. */
export function boundsOf(shapes: Shape[]): Box3 {
  return measure(shapes, true);
}

/** Estimates the world-space box quickly, from the boxes of rigid shapes and a sample of the vertices of others. */
export function roughBoundsOf(shapes: Shape[]): Box3 {
  return measure(shapes, false);
}

function measure(shapes: Shape[], isExact: boolean): Box3 {
  const bounds = new Box3();
  const box = new Box3();
  const point = new Vector3();
  for (const shape of shapes) {
    if (shape instanceof TileSet) {
      bounds.union(box.copy(shape.bounds).applyMatrix4(shape.matrixWorld));
      continue;
    }
    const { indices, box: local } = drawnVertices(shape.geometry);
    if (!isDeformed(shape) && (!isExact || keepsAxes(shape.matrixWorld))) {
      bounds.union(box.copy(local).applyMatrix4(shape.matrixWorld));
      continue;
    }
    // Lines and points have no such method, but their morph targets work like a mesh's.
    const { getVertexPosition } = shape instanceof Mesh ? shape : Mesh.prototype;
    const step = isExact ? 1 : Math.ceil(indices.length / SAMPLE_SIZE);
    for (let number = 0; number < indices.length; number += step) {
      bounds.expandByPoint(getVertexPosition.call(shape, indices[number] ?? 0, point).applyMatrix4(shape.matrixWorld));
    }
  }
  return bounds;
}

/** Discards the cached bounds of a geometry. Call this after changing its vertices. */
export function forgetBounds(geometry: BufferGeometry): void {
  drawnByGeometry.delete(geometry);
  geometry.boundingBox = geometry.boundingSphere = null;
}

function isDeformed(primitive: Primitive): boolean {
  return primitive instanceof SkinnedMesh || Boolean(primitive.morphTargetInfluences?.some(Boolean));
}

/** Checks whether a matrix maps each axis to an axis, so that a transformed box is still tight. */
function keepsAxes({ elements }: Matrix4): boolean {
  return [0, 1, 2].every((row) => [0, 4, 8].filter((column) => elements[row + column]).length <= 1);
}

function drawnVertices(geometry: BufferGeometry): DrawnVertices {
  const known = drawnByGeometry.get(geometry);
  if (known) return known;
  const positions = geometry.getAttribute("position");
  const isDrawn = new Uint8Array(positions.count).fill(geometry.index ? 0 : 1);
  const corners = geometry.index?.array ?? [];
  for (let corner = 0; corner < corners.length; corner++) isDrawn[corners[corner] ?? 0] = 1;
  const indices = new Uint32Array(positions.count);
  const box = new Box3();
  const point = new Vector3();
  let count = 0;
  for (let vertex = 0; vertex < isDrawn.length; vertex++) {
    if (!isDrawn[vertex]) continue;
    indices[count++] = vertex;
    box.expandByPoint(point.fromBufferAttribute(positions, vertex));
  }
  const drawn = { indices: indices.subarray(0, count), box };
  drawnByGeometry.set(geometry, drawn);
  return drawn;
}

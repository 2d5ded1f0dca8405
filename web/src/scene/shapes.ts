// Finds, counts and hides the drawable objects of a scene: meshes, lines, points and tilesets.

import { Line, type Material, Mesh, type Object3D, Points, Texture } from "three";
import { TileSet } from "./tiles";

export type Primitive = Mesh | Line | Points;
export type Shape = Primitive | TileSet;

export function isPrimitive(object: Object3D): object is Primitive {
  return object instanceof Mesh || object instanceof Line || object instanceof Points;
}

export function isShape(object: Object3D): object is Shape {
  return object instanceof TileSet || isPrimitive(object);
}

/** Returns the shapes under an object, except those that the file itself hides. */
export function shapesIn(root: Object3D): Shape[] {
  const shapes: Shape[] = [];
  const stack = [root];
  for (let object = stack.pop(); object; object = stack.pop()) {
    if (!object.visible && !(object instanceof TileSet)) continue;
    if (isShape(object)) shapes.push(object);
    if (!(object instanceof TileSet)) for (const child of object.children) stack.push(child);
  }
  return shapes;
}

/** Returns the primitives of the shapes. A tileset contributes the tiles that are currently in view. */
export function primitivesOf(shapes: Shape[]): Primitive[] {
  const primitives: Primitive[] = [];
  for (const shape of shapes) {
    if (shape instanceof TileSet) shape.traverse((tile) => isPrimitive(tile) && primitives.push(tile));
    else primitives.push(shape);
  }
  return primitives;
}

export function materialsOf(primitives: Primitive[]): Set<Material> {
  return new Set(primitives.flatMap((primitive) => primitive.material));
}

export function isShown(shape: Shape): boolean {
  return shape instanceof TileSet ? shape.visible : shape.layers.isEnabled(0);
}

/** Shows or hides a shape. A primitive is hidden by its layer, because `visible` would hide its children too. */
export function setShown(shape: Shape, shown: boolean): void {
  if (shape instanceof TileSet) shape.visible = shown;
  else shape.layers.set(shown ? 0 : 1);
}

export function triangleCount(shapes: Shape[]): number {
  const meshes = primitivesOf(shapes).filter((primitive) => primitive instanceof Mesh);
  return meshes.reduce((sum, { geometry }) => sum + (geometry.index ?? geometry.getAttribute("position")).count / 3, 0);
}

/** Frees the GPU resources of the shapes. */
export function dispose(shapes: Shape[]): void {
  const primitives = shapes.filter(isPrimitive);
  for (const { geometry } of primitives) geometry.dispose();
  for (const material of materialsOf(primitives)) {
    for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
    material.dispose();
  }
  for (const shape of shapes) if (shape instanceof TileSet) shape.close();
}

// Which objects of a scene that was loaded again take the place of which.

import type { Object3D } from "three";
import { nameOf } from "../scene/model";

/** From an object of the last scene to that of the new one. */
export type Heirs = Map<Object3D, Object3D>;

/** Children are paired by name, and those of one name in their order. */
export function heirsOf(oldRoot: Object3D | undefined, newRoot: Object3D): Heirs {
  const heirs: Heirs = new Map(oldRoot ? [[oldRoot, newRoot]] : []);
  // A map's loop also visits what is added on the way.
  for (const [old, heir] of heirs) {
    const waiting = new Map<string, Object3D[]>(heir.children.map((child) => [nameOf(child), []]));
    for (const child of heir.children.toReversed()) waiting.get(nameOf(child))?.push(child);
    for (const child of old.children) {
      const match = waiting.get(nameOf(child))?.pop();
      if (match) heirs.set(child, match);
    }
  }
  return heirs;
}

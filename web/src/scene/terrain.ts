// Converts a point on displayed terrain to its height and map coordinates.

import { type Intersection, MathUtils, Mesh, type Object3D, Vector3 } from "three";
import type { MapMetadata, Pair, PlanetMetadata, TerrainMetadata } from "./manifest";

export type TerrainLocation = Coordinates & { terrain: Terrain };

interface Coordinates {
  /** The true height in metres, without exaggeration. */
  height: number;
  /** The longitude and latitude. */
  degrees?: Pair;
  onMap?: Pair;
  mapName?: string;
}

export class Terrain {
  constructor(
    readonly metadata: TerrainMetadata,
    readonly frame: Object3D,
    private readonly root: Object3D,
  ) {}

  /** Returns the terrain that a node's glTF extras describe, as in a GLB that scenec wrote earlier. */
  static storedIn(node: Object3D, root: Object3D): Terrain | null {
    const stored: TerrainMetadata | null | undefined = node.userData.scenecTerrain;
    const lists = [stored?.heights, ...(stored?.planet ? [stored.planet.center, stored.planet.radii] : [stored?.size])];
    const isValid = lists.every((list) => Array.isArray(list) && list.every(Number.isFinite));
    return stored && isValid ? new Terrain({ ...stored, tileset: undefined }, node, root) : null;
  }

  /** Returns the height and coordinates of a world-space point, or null if the point is not on this terrain. */
  locationAt(world: Vector3): TerrainLocation | null {
    const point = this.frame.worldToLocal(world.clone());
    const found = this.metadata.planet ? onPlanet(point, this.metadata.planet) : this.onPlane(point);
    if (!found) return null;
    const height = this.metadata.isScenery ? this.root.worldToLocal(world.clone()).y : found.height;
    return { ...found, height, terrain: this };
  }

  includes(object: Object3D | null): boolean {
    return object !== null && (object === this.frame || this.includes(object.parent));
  }

  /**
   * Moves a hit on a globe to the height that its triangle's vertices give. The flat triangle itself cuts below the
   * planet's curve, by 370 m in the middle of a cell of one degree.
   */
  liftOntoPlanet({ object, face, barycoord, point }: Intersection): void {
    const { planet } = this.metadata;
    if (!planet || !face || !barycoord || !(object instanceof Mesh)) return;
    const heightAt = (world: Vector3) => this.locationAt(world)?.height ?? 0;
    const corners = [face.a, face.b, face.c].map((vertex) => object.getVertexPosition(vertex, new Vector3()));
    const heights = new Vector3(...corners.map((corner) => heightAt(object.localToWorld(corner))));
    const sag = (heights.dot(barycoord) - heightAt(point)) * planet.exaggeration;
    const center = new Vector3(...planet.center);
    const radius = this.frame.worldToLocal(point).sub(center).length();
    this.frame.localToWorld(point.setLength(radius + sag).add(center));
  }

  private onPlane({ x, y, z }: Vector3): Coordinates | null {
    const { center = [0, 0], size = [1, 1], heights, map } = this.metadata;
    const across = (x - center[0]) / size[0] + 0.5;
    const down = (z - center[1]) / size[1] + 0.5;
    const tolerance = 1e-4 * Math.max(...size);
    const isOver = Math.max(Math.abs(across - 0.5), Math.abs(down - 0.5)) < 0.5001;
    if (!isOver || y < heights[0] - tolerance || y > heights[1] + tolerance) return null;
    const onMap = map?.fromGround?.map(([a, b, c]) => a * x + b * z + c) as Pair | undefined;
    return { height: y, onMap, mapName: map?.name, degrees: map?.degrees && interpolate(map.degrees, across, down) };
  }
}

function interpolate(lattice: NonNullable<MapMetadata["degrees"]>, across: number, down: number): Pair {
  const cells = lattice.length - 1;
  const column = MathUtils.clamp(Math.floor(across * cells), 0, cells - 1);
  const row = MathUtils.clamp(Math.floor(down * cells), 0, cells - 1);
  const along = (at: number, axis: 0 | 1) =>
    MathUtils.lerp(lattice[at]?.[column]?.[axis] ?? 0, lattice[at]?.[column + 1]?.[axis] ?? 0, across * cells - column);
  const blend = (axis: 0 | 1) => MathUtils.lerp(along(row, axis), along(row + 1, axis), down * cells - row);
  return [MathUtils.euclideanModulo(blend(0) + 180, 360) - 180, blend(1)];
}

/** Converts a point to geodetic coordinates with Bowring's formula. North is +Y, and 90° east is -Z. */
function onPlanet(point: Vector3, { center, radii: [a, b], exaggeration, rise }: PlanetMetadata): Coordinates {
  const { x, y, z } = point.sub(new Vector3(...center));
  const ring = Math.hypot(x, z);
  const reduced = Math.atan2(y * a, ring * b);
  const flattening = a * a - b * b;
  const latitude = Math.atan2(
    y + (flattening / b) * Math.sin(reduced) ** 3,
    ring - (flattening / a) * Math.cos(reduced) ** 3,
  );
  const [sine, cosine] = [Math.sin(latitude), Math.cos(latitude)];
  const altitude = ring * cosine + y * sine - Math.hypot(a * cosine, b * sine);
  return {
    height: (altitude - rise) / exaggeration,
    degrees: [MathUtils.radToDeg(Math.atan2(-z, x)), MathUtils.radToDeg(latitude)],
  };
}

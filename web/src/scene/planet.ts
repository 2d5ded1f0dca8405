// A planet, as the camera needs to know it.

import { MathUtils, Vector3 } from "three";
import type { PlanetFacts } from "./manifest";
import type { Terrain } from "./terrain";

export class Planet {
  private constructor(
    private readonly terrain: Terrain,
    private readonly facts: PlanetFacts,
  ) {}

  static among(terrains: Terrain[]): Planet | null {
    const terrain = terrains.find(({ facts }) => facts.planet);
    return terrain?.facts.planet ? new Planet(terrain, terrain.facts.planet) : null;
  }

  get center(): Vector3 {
    return this.terrain.frame.localToWorld(new Vector3(...this.facts.center));
  }

  /** From its centre to the height of its highest ground, under that point. All in the world's units. */
  radiusUnder(point: Vector3): number {
    const { frame, facts } = this.terrain;
    const { center, radii, exaggeration, rise } = this.facts;
    const { y } = frame
      .worldToLocal(point.clone())
      .sub(new Vector3(...center))
      .normalize();
    const radius = MathUtils.lerp(...radii, y * y) + facts.heights[1] * exaggeration + rise;
    return radius * frame.matrixWorld.getMaxScaleOnAxis();
  }
}

// Neutral white light that follows the eye; a low sun for bare terrain; or the scene's own lights.

import {
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  MeshStandardMaterial,
  PMREMGenerator,
  type Texture,
} from "three";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import type { Model } from "./model";
import { materialsOf, primitivesOf } from "./shapes";
import type { Stage } from "./stage";

// A matt surface returns 1 / π of a light, so one that faces the eye shows about its own colour.
const FILL = 0.4 * Math.PI;
const KEY = 0.7 * Math.PI;
const ROOM = 0.9;
const SUN = 0.72 * Math.PI; // on level ground
const SUN_OVER_SLOPE = 2; // times the usual slope's angle
const NORTH_WEST = 1.3 * Math.PI;

export class Lighting {
  usesOwnLights = false;
  private readonly fill = new HemisphereLight("white", "#909090");
  private readonly key = new DirectionalLight("white", KEY);
  private readonly sun = new DirectionalLight("white");
  private choice: boolean | null = null;
  private room: Texture | null = null;
  private model: Model | null = null;

  constructor(private readonly stage: Stage) {
    this.key.position.set(-0.45, 0.6, 1);
    stage.camera.add(this.key, this.key.target);
    stage.scene.add(this.fill, this.sun);
  }

  /** Terrain starts under any lights of its own, since light from the eye shows no relief. */
  light(model: Model): void {
    this.model = model;
    this.useOwnLights(model.lights.length > 0 && model.slope === null && (this.choice ?? model.terrains.length > 0));
  }

  /** It holds for later scenes too. */
  chooseOwnLights(wanted: boolean): void {
    this.choice = wanted;
    this.useOwnLights(wanted);
  }

  /** The gentler the ground, the lower the sun, so that any relief can be read. */
  setSun(exaggeration: number): void {
    const altitude = MathUtils.clamp(SUN_OVER_SLOPE * Math.atan((this.model?.slope ?? 1) * exaggeration), 0.002, 0.7);
    this.sun.position.setFromSphericalCoords(1, Math.PI / 2 - altitude, NORTH_WEST);
    this.sun.intensity = SUN / Math.sin(altitude);
  }

  private useOwnLights(wanted: boolean): void {
    const { scene } = this.stage;
    this.usesOwnLights = wanted;
    for (const light of this.model?.lights ?? []) light.layers.set(wanted ? 0 : 1);
    scene.environment = !wanted && this.hasMetal() ? this.room : null;
    scene.environmentIntensity = ROOM;
    this.sun.visible = !wanted && typeof this.model?.slope === "number";
    this.key.visible = !wanted && !this.sun.visible;
    this.key.intensity = scene.environment ? KEY / 3 : KEY;
    this.fill.intensity = this.key.visible && !scene.environment ? FILL : FILL / 4;
    this.stage.redraw();
  }

  /** Gives metal a room to mirror. That takes seconds with no graphics card, so it waits for the first frame. */
  addReflections(): void {
    if (this.room || !this.hasMetal()) return;
    const generator = new PMREMGenerator(this.stage.renderer);
    this.room = generator.fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: 128 }).texture;
    generator.dispose();
    this.useOwnLights(this.usesOwnLights);
  }

  private hasMetal(): boolean {
    return [...materialsOf(primitivesOf(this.model?.shapes ?? []))].some(
      (material) =>
        material instanceof MeshStandardMaterial &&
        material.metalness > 0.3 &&
        (material.roughness < 0.9 || material.roughnessMap),
    );
  }
}

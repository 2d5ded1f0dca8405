// One scene on a canvas. The viewer, the page to send and the label page all show theirs through it.

import {
  type Box3,
  type Camera,
  Frustum,
  Group,
  type Intersection,
  Matrix4,
  Raycaster,
  SkinnedMesh,
  Vector2,
  Vector3,
} from "three";
import { Backdrop, PLAIN_BACKGROUND } from "./backdrop";
import { usualDirection } from "./framing";
import { Lighting } from "./lighting";
import type { Manifest } from "./manifest";
import { Model } from "./model";
import { Navigation } from "./navigation";
import { Planet } from "./planet";
import { Playback } from "./playback";
import { boundsOf, dispose, isShown, primitivesOf, shapesIn } from "./shapes";
import { Stage } from "./stage";

const REACH = 0.006; // of the eye's distance, within which a line or a dot is hit

export class SceneView {
  readonly stage: Stage;
  readonly navigation: Navigation;
  readonly lighting: Lighting;
  /** Holds the model. Its frame is the scene's own, and exaggeration is its scale. */
  readonly world = new Group();
  model: Model | null = null;
  playback: Playback | null = null;
  private backdrop = new Backdrop();

  constructor(host: HTMLElement) {
    this.stage = new Stage(host);
    this.navigation = new Navigation(this.stage);
    this.lighting = new Lighting(this.stage);
    this.stage.scene.background = PLAIN_BACKGROUND;
    this.stage.scene.add(this.world);
    this.stage.steps.push((seconds) => this.step(seconds));
    this.navigation.onTaken = () => {
      if (this.playback?.camera) this.playback.isPlaying = false;
      this.stage.redraw();
    };
  }

  /** Puts this scene in the place of the last. If it is much the same size, the camera stays. */
  async show(manifest: Manifest): Promise<Model> {
    const [model, backdrop] = await Promise.all([Model.load(manifest, this.stage), Backdrop.of(manifest.background)]);
    const old = [...(this.model?.shapes ?? []), ...shapesIn(this.backdrop)];
    const oldBounds = this.navigation.bounds;
    this.model?.root.removeFromParent();
    this.stage.scene.remove(this.backdrop).add(backdrop);
    this.world.add(model.root);
    this.model = model;
    this.backdrop = backdrop;
    this.playback = new Playback(model);
    this.navigation.planet = Planet.among(model.terrains);
    this.lighting.light(model);
    this.exaggerate(model.terrains.length && !this.navigation.planet ? this.world.scale.y : 1);
    if (!areAlike(oldBounds, this.navigation.bounds)) this.open(manifest.opensAtViewpoint);
    // The new materials take over the old ones' programs, if those are still there.
    this.stage.drawn().then(() => {
      dispose(old);
      setTimeout(() => this.lighting.addReflections());
    });
    return model;
  }

  frameAll(): void {
    const { model, navigation } = this;
    if (!model) return;
    const shown = boundsOf(model.shapes.filter(isShown));
    const bounds = shown.isEmpty() ? navigation.bounds : shown;
    this.navigation.onTaken();
    navigation.frame(bounds, navigation.planet ? undefined : usualDirection(bounds, model.terrains.length > 0));
  }

  lookThrough(viewpoint: Camera): void {
    this.navigation.onTaken();
    const ray = new Raycaster(viewpoint.getWorldPosition(new Vector3()), viewpoint.getWorldDirection(new Vector3()));
    this.navigation.lookThrough(viewpoint, this.firstHit(ray, 0)?.distance);
  }

  /** After the clip's time has changed. A clip that moves a camera is seen through it. */
  follow(): void {
    if (this.playback?.camera) this.navigation.lookThrough(this.playback.camera);
    this.stage.redraw();
  }

  /** Multiplies heights, about the middle of the scene. */
  exaggerate(factor: number): void {
    const { world, model } = this;
    world.scale.y = 1;
    world.position.y = 0;
    world.updateMatrixWorld(true);
    const bounds = boundsOf(model?.shapes ?? []);
    world.scale.y = factor;
    world.position.y = bounds.getCenter(new Vector3()).y * (1 - factor);
    world.updateMatrixWorld(true);
    this.navigation.bounds = bounds.applyMatrix4(world.matrixWorld);
    this.lighting.setSun(factor);
    this.stage.redraw();
  }

  /** What is shown under the pointer. */
  hitAt({ clientX, clientY }: MouseEvent): Intersection | undefined {
    const { left, top, width, height } = this.stage.canvas.getBoundingClientRect();
    const place = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    const ray = new Raycaster();
    ray.setFromCamera(place, this.stage.camera);
    return this.firstHit(ray, REACH * this.navigation.height().altitude);
  }

  private firstHit(ray: Raycaster, reach: number): Intersection | undefined {
    const primitives = primitivesOf(this.model?.shapes.filter(isShown) ?? []);
    for (const mesh of primitives) {
      if (!(mesh instanceof SkinnedMesh)) continue;
      mesh.computeBoundingBox();
      mesh.computeBoundingSphere();
    }
    ray.params.Line.threshold = ray.params.Points.threshold = reach;
    return ray.intersectObjects(primitives, false)[0];
  }

  private open(atViewpoint: boolean): void {
    const viewpoint = this.model?.cameras[0];
    this.navigation.reset();
    if (atViewpoint && viewpoint) {
      this.lookThrough(viewpoint);
      if (this.seesTheScene()) return;
    }
    this.frameAll();
  }

  private seesTheScene(): boolean {
    const { camera } = this.stage;
    this.navigation.step(0);
    const projection = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    return new Frustum().setFromProjectionMatrix(projection).intersectsBox(this.navigation.bounds);
  }

  private step(seconds: number): void {
    const { playback, navigation, stage } = this;
    playback?.advance(seconds);
    if (playback?.isPlaying) stage.redraw();
    if (playback?.isPlaying) this.follow();
    navigation.step(seconds);
    this.backdrop.surround(stage.camera);
    for (const tiles of this.model?.tileSets ?? []) tiles.refine();
  }
}

function areAlike(first: Box3, second: Box3): boolean {
  if (first.isEmpty() || second.isEmpty()) return false;
  const reach = first.getSize(new Vector3()).length();
  return first.min.distanceTo(second.min) + first.max.distanceTo(second.max) < reach / 3;
}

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
import { upAmong, Y_UP } from "./pose";
import { boundsOf, dispose, isShown, primitivesOf, shapesIn } from "./shapes";
import { Stage } from "./stage";
import { sweptBounds } from "./sweep";

const REACH = 0.006; // of the eye's distance, within which a line or a dot is hit

/** A view that the page chose. It is kept up until the user moves the eye. */
interface Placing {
  place: () => void;
  eye: Vector3;
  /** In the scene's own frame, if it is the view of all. */
  all?: Box3;
}

export class SceneView {
  readonly stage: Stage;
  readonly navigation: Navigation;
  readonly lighting: Lighting;
  /** Holds the model. Its frame is the scene's own, and exaggeration is its scale. */
  readonly world = new Group();
  model: Model | null = null;
  playback: Playback | null = null;
  private backdrop = new Backdrop();
  private placing: Placing | null = null;

  constructor(host: HTMLElement) {
    this.stage = new Stage(host);
    this.navigation = new Navigation(this.stage);
    this.lighting = new Lighting(this.stage);
    this.stage.scene.background = PLAIN_BACKGROUND;
    this.stage.scene.add(this.world);
    this.stage.steps.push((seconds) => this.step(seconds));
    this.stage.onResize = () => this.placeAgain();
    this.navigation.onTaken = () => {
      if (this.playback?.camera) this.playback.isPlaying = false;
      this.stage.redraw();
    };
  }

  /** Puts this scene in the place of the last. If it is much the same size, the camera stays. So does the clip's time. */
  async show(manifest: Manifest): Promise<Model> {
    const [model, backdrop] = await Promise.all([Model.load(manifest, this.stage), Backdrop.of(manifest.background)]);
    const old = [...(this.model?.shapes ?? []), ...shapesIn(this.backdrop)];
    const oldBounds = this.navigation.bounds;
    const oldPlayback = this.playback;
    this.model?.root.removeFromParent();
    this.stage.scene.remove(this.backdrop).add(backdrop);
    this.world.add(model.root);
    this.model = model;
    this.backdrop = backdrop;
    this.playback = new Playback(model);
    this.navigation.planet = Planet.among(model.terrains);
    this.lighting.light(model);
    this.stretch(model.terrains.length && !this.navigation.planet ? this.world.scale.y : 1);
    this.playback.takeUp(oldPlayback);
    if (!areAlike(oldBounds, this.navigation.bounds)) this.open(manifest.opensAtViewpoint);
    // The new materials take over the old ones' programs, if those are still there.
    this.stage.drawn().then(() => {
      dispose(old);
      setTimeout(() => this.lighting.addReflections());
    });
    return model;
  }

  /** All that is shown, wherever the clip takes it. */
  frameAll(): void {
    const { model, navigation, world } = this;
    if (!model) return;
    const all = this.boundsOfAll();
    const isTerrain = model.terrains.length > 0;
    const up = isTerrain ? Y_UP : upAmong(model.cameras);
    const [direction, newUp] = navigation.planet ? [] : [usualDirection(all, isTerrain, up), up];
    navigation.onTaken();
    this.keep(() => navigation.frame(all.clone().applyMatrix4(world.matrixWorld), direction, newUp), all);
  }

  /** After another clip is chosen, which may go elsewhere. */
  frameClip(): void {
    const all = this.standingPlacing()?.all;
    if (all && !this.playback?.camera && !areAlike(all, this.boundsOfAll())) this.frameAll();
  }

  lookThrough(viewpoint: Camera): void {
    this.navigation.onTaken();
    const ray = new Raycaster(viewpoint.getWorldPosition(new Vector3()), viewpoint.getWorldDirection(new Vector3()));
    const reach = this.firstHit(ray, 0)?.distance;
    this.keep(() => this.navigation.lookThrough(viewpoint, reach));
  }

  /** After the clip's time has changed. A clip that moves a camera is seen through it. */
  follow(): void {
    if (this.playback?.camera) this.navigation.lookThrough(this.playback.camera);
    this.stage.redraw();
  }

  /** Multiplies heights, about the middle of the scene. */
  exaggerate(factor: number): void {
    this.stretch(factor);
    if (this.placing?.all) this.placeAgain();
  }

  /** What is shown under the pointer. */
  hitAt({ clientX, clientY }: MouseEvent): Intersection | undefined {
    const { left, top, width, height } = this.stage.canvas.getBoundingClientRect();
    const place = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    const ray = new Raycaster();
    ray.setFromCamera(place, this.stage.camera);
    return this.firstHit(ray, REACH * this.navigation.height().altitude);
  }

  private stretch(factor: number): void {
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

  private boundsOfAll(): Box3 {
    const shown = sweptBounds(this.model?.shapes.filter(isShown) ?? [], this.playback);
    const bounds = shown.isEmpty() ? this.navigation.bounds.clone() : shown;
    return bounds.applyMatrix4(this.world.matrixWorld.clone().invert());
  }

  private keep(place: () => void, all?: Box3): void {
    place();
    this.placing = { place, all, eye: this.stage.camera.position.clone() };
  }

  private standingPlacing(): Placing | null {
    return this.placing?.eye.equals(this.stage.camera.position) ? this.placing : null;
  }

  private placeAgain(): void {
    const placing = this.standingPlacing();
    if (placing) this.keep(placing.place, placing.all);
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

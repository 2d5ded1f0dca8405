// Displays one scene on a canvas. The viewer, the exported HTML page and the labelling page all use this class.

import {
  Box3,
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
import { roughBoundsOf } from "./bounds";
import { defaultDirection } from "./framing";
import { Lighting } from "./lighting";
import type { Manifest } from "./manifest";
import { Model } from "./model";
import { Navigation } from "./navigation";
import { Planet } from "./planet";
import { Playback } from "./playback";
import { dispose, isShown, primitivesOf, shapesIn } from "./shapes";
import { Stage } from "./stage";
import { sweptBounds } from "./sweep";
import type { TilesRendererClass } from "./tiles";

const PICK_RADIUS = 0.006; // the picking radius for lines and points, as a fraction of the camera's distance

/** An automatic camera position. It is reapplied after a resize, until the user moves the camera. */
interface AutoFraming {
  apply: () => void;
  eye: Vector3;
  /** The framed bounds in scene coordinates, if the view frames the whole scene. */
  all?: Box3;
}

export class SceneView {
  readonly stage: Stage;
  readonly navigation: Navigation;
  readonly lighting: Lighting;
  /** The parent of the model. Its local coordinates are the scene's, and its Y scale is the exaggeration. */
  readonly world = new Group();
  model: Model | null = null;
  playback: Playback | null = null;
  private backdrop = new Backdrop();
  private framing: AutoFraming | null = null;
  /** The index of the scene's camera that the view is looking through, until the user moves it. */
  private viewpoint = -1;

  /** Creates an empty view. It can show tiled terrain only if it is given `TilesRenderer`. */
  constructor(
    host: HTMLElement,
    private readonly TilesRenderer?: TilesRendererClass,
  ) {
    this.stage = new Stage(host);
    this.navigation = new Navigation(this.stage);
    this.lighting = new Lighting(this.stage);
    this.stage.scene.background = PLAIN_BACKGROUND;
    this.stage.scene.add(this.world);
    this.stage.steps.push((seconds) => this.step(seconds));
    this.stage.onResize = () => this.reapplyFraming();
    this.navigation.onUserControl = () => {
      if (this.playback?.tour) this.playback.isPlaying = false;
      this.viewpoint = -1;
      this.stage.redraw();
    };
  }

  /** Replaces the displayed scene, keeping the clip's time. The camera is kept too if the bounds are similar. */
  async show(manifest: Manifest): Promise<Model> {
    const [model, backdrop] = await Promise.all([
      Model.load(manifest, this.stage, this.TilesRenderer),
      Backdrop.of(manifest.background),
    ]);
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
    this.playback.restoreFrom(oldPlayback);
    if (!areSimilar(oldBounds, this.navigation.bounds)) this.open(manifest.opensAtViewpoint);
    // Dispose of the old scene after the first frame, so that the new materials can reuse its shader programs.
    this.stage.drawn().then(() => {
      dispose(old);
      setTimeout(() => this.lighting.addReflections());
    });
    return model;
  }

  /** Frames all the visible shapes, over the whole of the current clip. */
  frameAll(): void {
    const { model, navigation, world } = this;
    if (!model) return;
    const all = this.boundsOfAll();
    const [direction, newUp] = navigation.planet ? [] : [defaultDirection(all, model), model.up];
    navigation.onUserControl();
    this.applyFraming(() => navigation.frame(all.clone().applyMatrix4(world.matrixWorld), direction, newUp), all);
  }

  /** Frames the scene again if a newly selected clip covers a different region. */
  frameClip(): void {
    const all = this.activeFraming()?.all;
    if (all && !this.playback?.tour && !areSimilar(all, this.boundsOfAll())) this.frameAll();
  }

  lookThrough(viewpoint: Camera): void {
    this.navigation.onUserControl();
    this.viewpoint = this.model?.cameras.indexOf(viewpoint) ?? -1;
    const ray = new Raycaster(viewpoint.getWorldPosition(new Vector3()), viewpoint.getWorldDirection(new Vector3()));
    const reach = this.firstHit(ray, 0)?.distance;
    this.applyFraming(() => this.navigation.lookThrough(viewpoint, reach));
  }

  /** Redraws after the clip's time has changed. The view follows a tour, or the chosen viewpoint if it moves. */
  follow(): void {
    const camera = this.playback?.tour ?? this.model?.cameras[this.viewpoint];
    if (camera && this.playback?.moves(camera)) this.navigation.lookThrough(camera);
    this.stage.redraw();
  }

  /** Sets the vertical exaggeration, which scales heights about the centre of the scene. */
  exaggerate(factor: number): void {
    this.stretch(factor);
    if (this.framing?.all) this.reapplyFraming();
  }

  /** Returns the nearest visible surface under the pointer. */
  hitAt({ clientX, clientY }: Pick<MouseEvent, "clientX" | "clientY">): Intersection | undefined {
    const { left, top, width, height } = this.stage.canvas.getBoundingClientRect();
    const pointer = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    const ray = new Raycaster();
    ray.setFromCamera(pointer, this.stage.camera);
    const hit = this.firstHit(ray, PICK_RADIUS * this.navigation.height().altitude);
    if (hit) this.model?.terrains.find((terrain) => terrain.includes(hit.object))?.liftOntoPlanet(hit);
    return hit;
  }

  private stretch(factor: number): void {
    const { world, model } = this;
    world.scale.y = 1;
    world.position.y = 0;
    world.updateMatrixWorld(true);
    const bounds = roughBoundsOf(model?.shapes ?? []);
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

  private applyFraming(apply: () => void, all?: Box3): void {
    apply();
    this.framing = { apply, all, eye: this.stage.camera.position.clone() };
  }

  private activeFraming(): AutoFraming | null {
    return this.framing?.eye.equals(this.stage.camera.position) ? this.framing : null;
  }

  private reapplyFraming(): void {
    const framing = this.activeFraming();
    if (framing) this.applyFraming(framing.apply, framing.all);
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
    this.frameSigner();
  }

  /** Frames a signer's upper body from the front, over the whole of the current clip. */
  private frameSigner(): void {
    const character = this.model?.character;
    if (!character?.signingSpace || !this.framing?.all) return;
    const box = new Box3().setFromArray(character.signingSpace.flat()).intersect(this.framing.all);
    const front = new Vector3().setFromSphericalCoords(1, Math.PI / 2, character.heading);
    this.applyFraming(() => this.navigation.frame(box, front));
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

function areSimilar(first: Box3, second: Box3): boolean {
  if (first.isEmpty() || second.isEmpty()) return false;
  const reach = first.getSize(new Vector3()).length();
  return first.min.distanceTo(second.min) + first.max.distanceTo(second.max) < reach / 3;
}

// The camera: it circles a point, or a planet. Only it ever moves, so the scene's own cameras stay true.

import { Box3, type Camera, MathUtils, PerspectiveCamera, Sphere, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { eyeFor } from "./framing";
import type { Planet } from "./planet";
import { turnOf, upFor, Y_UP } from "./pose";
import type { Stage } from "./stage";

const USUAL_FIELD = 40; // degrees
const TURN = 0.15; // of the eye's height above the planet
const LONGEST_TURN = MathUtils.degToRad(20);
const EASING = 0.12; // seconds

export class Navigation {
  /** Hears when the user takes the camera. */
  onTaken = (): void => {};
  planet: Planet | null = null;
  /** Round all that there is to see. */
  bounds = new Box3();
  private controls: OrbitControls;
  private circlesPlanet = false;
  private furthestNearPlane = Infinity;
  private readonly turnLeft = new Vector2();

  constructor(private readonly stage: Stage) {
    this.controls = this.newControls();
  }

  get canTurn(): boolean {
    return this.circlesPlanet;
  }

  /** From that direction, or else from where it looks now. */
  frame(box: Box3, direction?: Vector3, up = this.stage.camera.up.clone()): void {
    if (box.isEmpty()) return;
    const { camera } = this.stage;
    const from = direction ?? camera.getWorldDirection(new Vector3()).negate();
    camera.fov = USUAL_FIELD;
    this.furthestNearPlane = Infinity;
    if (this.circlesPlanet && this.planet) {
      const { center } = this.planet;
      const half = Math.atan(Math.tan(MathUtils.degToRad(USUAL_FIELD) / 2) * Math.min(camera.aspect, 1));
      const distance = (1.1 * this.planet.radiusUnder(camera.position)) / Math.sin(half);
      this.look(center.clone().addScaledVector(from, distance), center, Y_UP);
    } else {
      this.look(eyeFor(box, from, up, camera), box.getCenter(new Vector3()), up);
    }
  }

  /** Stands where one of the scene's cameras does. `reach` is how far ahead of it the scene begins, if that is known. */
  lookThrough(viewpoint: Camera, reach?: number): void {
    const { camera } = this.stage;
    const turn = turnOf(viewpoint);
    const eye = viewpoint.getWorldPosition(new Vector3());
    const ahead = new Vector3(0, 0, -1).applyQuaternion(turn);
    const center = this.planet?.center;
    const isLens = viewpoint instanceof PerspectiveCamera;
    // A tall window must not cut off the sides of what a square one shows.
    const spread = Math.tan(MathUtils.degToRad(isLens ? viewpoint.fov : USUAL_FIELD) / 2) / Math.min(camera.aspect, 1);
    camera.fov = MathUtils.radToDeg(2 * Math.atan(spread));
    this.furthestNearPlane = isLens && !center ? viewpoint.near : Infinity;
    this.circlesPlanet = Boolean(center && center.clone().sub(eye).normalize().dot(ahead) > 0.99);
    if (center && this.circlesPlanet) {
      this.look(eye, center, Y_UP);
    } else {
      const { center: middle, radius } = this.bounds.getBoundingSphere(new Sphere());
      const distance = reach ?? Math.max(middle.sub(eye).dot(ahead), Math.abs(radius) / 100);
      const target = eye.clone().addScaledVector(ahead, distance || 1);
      this.look(eye, target, center ? target.clone().sub(center).normalize() : upFor(turn));
    }
    camera.quaternion.copy(turn);
  }

  /** Moves a planet's ground one step across and up the screen. Each is -1, 0 or 1. */
  turn(across: number, up: number): void {
    if (!this.circlesPlanet) return;
    const { distance, altitude } = this.height();
    const angle = Math.min((TURN * altitude) / (distance - altitude), LONGEST_TURN);
    const parallel = Math.max(Math.sin(this.controls.getPolarAngle()), 0.2);
    this.turnLeft.add(new Vector2((across * angle) / parallel, -up * angle));
    this.onTaken();
    this.stage.redraw();
  }

  /** Before each frame. */
  step(seconds: number): void {
    if (this.turnLeft.lengthSq()) this.easeTurn(seconds);
    const { camera } = this.stage;
    const { distance, altitude } = this.height();
    if (this.circlesPlanet) {
      // Near the ground, a drag or a notch of the wheel must cover less of the planet.
      this.controls.rotateSpeed = Math.min((0.13 * altitude) / (distance - altitude), 0.5);
      this.controls.zoomSpeed = (2 * altitude) / distance;
      this.controls.minDistance = (distance - altitude) * (1 + 1e-5);
    }
    const { center, radius } = this.bounds.getBoundingSphere(new Sphere());
    camera.near = Math.min(altitude / 300, this.furthestNearPlane);
    camera.far = 100 * Math.max(camera.position.distanceTo(center) + radius, distance);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  /** From the eye to what it circles, and to the ground there. */
  height(): { distance: number; altitude: number } {
    const distance = this.controls.getDistance();
    const ground = this.circlesPlanet ? (this.planet?.radiusUnder(this.stage.camera.position) ?? 0) : 0;
    return { distance, altitude: Math.max(distance - ground, distance * 1e-5) };
  }

  /** For a scene that is not the one before. */
  reset(): void {
    this.circlesPlanet = false;
  }

  private easeTurn(seconds: number): void {
    const { distance, altitude } = this.height();
    const isNearlyThere = this.turnLeft.length() < (1e-3 * altitude) / distance;
    const part = this.turnLeft.clone().multiplyScalar(isNearlyThere ? 1 : 1 - Math.exp(-seconds / EASING));
    this.turnLeft.sub(part);
    this.controls.rotateLeft(part.x);
    this.controls.rotateUp(part.y);
    this.stage.redraw();
  }

  private look(eye: Vector3, target: Vector3, up: Vector3): void {
    const { camera } = this.stage;
    if (camera.up.distanceTo(up) > 1e-3) {
      camera.up.copy(up);
      this.controls.dispose(); // They read the camera's up only once.
      this.controls = this.newControls();
    }
    this.turnLeft.set(0, 0);
    camera.position.copy(eye);
    const isFree = !this.circlesPlanet;
    Object.assign(this.controls, { enablePan: isFree, zoomToCursor: isFree, minDistance: 0 });
    Object.assign(this.controls, { rotateSpeed: 1, zoomSpeed: 2 });
    this.controls.target.copy(target);
    this.controls.update();
    this.stage.redraw();
  }

  private newControls(): OrbitControls {
    const controls = new OrbitControls(this.stage.camera, this.stage.canvas);
    controls.addEventListener("change", this.stage.redraw);
    controls.addEventListener("start", () => this.onTaken());
    return controls;
  }
}

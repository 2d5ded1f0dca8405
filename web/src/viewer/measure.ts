// Measures the true distance between two points of the scene, without any exaggeration.

import {
  BufferGeometry,
  Group,
  Line,
  LineBasicMaterial,
  MathUtils,
  Points,
  PointsMaterial,
  Quaternion,
  type Vector3,
} from "three";
import { button, element } from "../dom";
import type { SceneView } from "../scene/view";
import { describeDistance } from "./distance";

const STYLE = { color: "#ffb020", depthTest: false };
const ARC_SEGMENTS = 64;

export class Measure {
  isOn = false;
  readonly toggle = button("Measure", () => this.flip());
  readonly result = element("output", { className: "readout", ariaLabel: "Distance" });
  private ends: Vector3[] = [];
  private readonly line = new Line(new BufferGeometry(), new LineBasicMaterial(STYLE));
  private readonly points = new Points(
    new BufferGeometry(),
    new PointsMaterial({ ...STYLE, size: 8, sizeAttenuation: false }),
  );
  private readonly marks = new Group();

  constructor(private readonly view: SceneView) {
    this.marks.renderOrder = 1;
    this.marks.visible = false;
    view.world.add(this.marks.add(this.line, this.points));
  }

  /** Adds an end point in world coordinates. A third point starts a new measurement. */
  add(point: Vector3): void {
    this.ends = [...(this.ends.length === 1 ? this.ends : []), this.view.world.worldToLocal(point.clone())];
    this.draw();
  }

  clear(): void {
    this.ends = [];
    this.draw();
  }

  private flip(): void {
    this.isOn = !this.isOn;
    this.toggle.ariaPressed = String(this.isOn);
    this.clear();
  }

  private draw(): void {
    const [first, second] = this.ends;
    const { model, world } = this.view;
    this.marks.visible = first !== undefined;
    if (first) {
      // Positions are relative to the first point, because single precision would jitter far from the origin.
      this.marks.position.copy(first);
      for (const [mark, points] of [
        [this.line, this.path()],
        [this.points, this.ends],
      ] as const) {
        mark.geometry.dispose();
        mark.geometry = new BufferGeometry().setFromPoints(points.map((point) => point.clone().sub(first)));
      }
    }
    if (first && second && model) {
      this.result.value = describeDistance(
        model,
        world.localToWorld(first.clone()),
        world.localToWorld(second.clone()),
      );
    } else {
      this.result.value = this.isOn ? `Click the ${first ? "second" : "first"} point.` : "";
    }
    this.view.stage.redraw();
  }

  /** Returns the vertices of the line between the ends. On a globe, it is an arc above the surface. */
  private path(): Vector3[] {
    const center = this.view.navigation.planet?.center;
    const [from, to] = center ? this.ends.map((end) => end.clone().sub(center)) : [];
    if (!center || !from || !to) return this.ends;
    const whole = new Quaternion().setFromUnitVectors(from.clone().normalize(), to.clone().normalize());
    return Array.from({ length: ARC_SEGMENTS + 1 }, (_, number) => {
      const fraction = number / ARC_SEGMENTS;
      const radius = MathUtils.lerp(from.length(), to.length(), fraction);
      return from.clone().applyQuaternion(new Quaternion().slerp(whole, fraction)).setLength(radius).add(center);
    });
  }
}

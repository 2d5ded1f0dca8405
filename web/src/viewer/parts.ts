// The Parts panel, which outlines the selected part, lists its properties, and can hide, isolate or frame it.

import { Box3, Box3Helper, type LineBasicMaterial, MathUtils, type Object3D, Vector3 } from "three";
import { button, element } from "../dom";
import { rounded } from "../numbers";
import { boundsOf } from "../scene/bounds";
import type { Clip, Model } from "../scene/model";
import { isShape, isShown, type Shape, setShown, shapesIn, triangleCount } from "../scene/shapes";
import type { SceneView } from "../scene/view";
import type { NodeMapping } from "./mapping";
import { labelOf, Tree } from "./tree";

const MAX_MEASURING_LOAD = 0.1; // the fraction of the time that may be spent on measuring a scene that is playing

export class Parts {
  readonly panel = element("aside");
  private readonly tree = new Tree((part) => this.choose(part));
  private readonly properties = element("dl", { ariaLabel: "Properties" });
  private readonly outline = new Box3Helper(new Box3(), "#ffb020");
  private readonly hide = button("Hide", () => this.setShown(this.shapes, !this.shapes.some(isShown)));
  private readonly isolate = button("Isolate", () => this.isolateSelected());
  private readonly frame = button("Frame", () => this.frameSelected());
  private readonly showAll = button("Show all", () => this.setShown(this.view.model?.shapes ?? [], true));
  private selected: Object3D | null = null;
  private shapes: Shape[] = [];
  private measured: { clip?: Clip | null; time?: number; stretch: number; nextTime: number } | null = null;

  constructor(private readonly view: SceneView) {
    const actions = element("div", { className: "row" }, this.hide, this.isolate, this.frame, this.showAll);
    this.panel.append(this.tree.search, this.tree.list, actions, this.properties);
    (this.outline.material as LineBasicMaterial).depthTest = false;
    this.outline.renderOrder = 1;
    view.stage.scene.add(this.outline);
    view.stage.steps.push(() => this.refresh());
  }

  /** Shows a new model, and carries over the hidden and selected parts of the previous one. */
  show(model: Model, mapping: NodeMapping): void {
    for (const [old, counterpart] of mapping)
      if (isShape(old) && isShape(counterpart) && !isShown(old)) setShown(counterpart, false);
    this.tree.show(model, mapping);
    this.choose((this.selected && mapping.get(this.selected)) ?? null);
  }

  choose(part: Object3D | null): void {
    this.selected = part;
    this.shapes = part ? shapesIn(part) : [];
    this.changed();
    this.refresh(); // Update the properties first, because they change the height available to the tree.
    this.tree.mark(part);
  }

  private changed(): void {
    this.hide.disabled = this.isolate.disabled = this.frame.disabled = !this.shapes.length;
    this.hide.textContent = this.shapes.length && !this.shapes.some(isShown) ? "Show" : "Hide";
    this.showAll.disabled = this.view.model?.shapes.every(isShown) ?? true;
    this.measured = null;
    this.view.stage.redraw();
  }

  private setShown(shapes: Shape[], shown: boolean): void {
    for (const shape of shapes) setShown(shape, shown);
    this.tree.dimHidden();
    this.changed();
  }

  private isolateSelected(): void {
    for (const shape of this.view.model?.shapes ?? []) setShown(shape, false);
    this.setShown(this.shapes, true);
  }

  private frameSelected(): void {
    this.view.navigation.onUserControl();
    this.view.navigation.frame(boundsOf(this.shapes));
  }

  /** Checks whether the shapes may have moved since they were measured. A large scene that plays is measured rarely. */
  private needsMeasuring(): boolean {
    const { playback, world } = this.view;
    if (!this.measured) return true;
    const { clip, time, stretch, nextTime } = this.measured;
    const hasMoved = clip !== playback?.clip || time !== playback?.time || stretch !== world.scale.y;
    return hasMoved && (!playback?.isPlaying || performance.now() >= nextTime);
  }

  /** Updates the outline and the properties. Tiles change with the view, so they are counted on every frame. */
  private refresh(): void {
    const { model, playback, world } = this.view;
    if (!model || !(this.needsMeasuring() || model.tileSets.length)) return;
    const shapes = this.selected ? this.shapes : model.shapes;
    const start = performance.now();
    const bounds = boundsOf(shapes);
    const nextTime = start + (performance.now() - start) / MAX_MEASURING_LOAD;
    this.measured = { clip: playback?.clip, time: playback?.time, stretch: world.scale.y, nextTime };
    this.outline.box.copy(bounds);
    // A tap to read a height also selects the terrain, and an outline around the whole scene would be a distraction.
    const isWholeTerrain = model.terrains.length > 0 && shapes.length === model.shapes.length;
    this.outline.visible = this.selected !== null && !bounds.isEmpty() && !isWholeTerrain;
    const properties: [string, string][] = [["Part", this.selected ? labelOf(this.selected) : "the whole scene"]];
    if (this.selected) properties.push(...transformOf(this.selected));
    if (shapes.length) properties.push(["Size", model.lengths(...bounds.getSize(new Vector3()).divide(world.scale))]);
    if (isWholeTerrain) properties.push(...heightsOf(model));
    properties.push(["Triangles", triangleCount(shapes).toLocaleString("en")]);
    if (this.selected) properties.push(...dataOf(model.properties.get(this.selected) ?? {}));
    if (properties.flat().join("") === this.properties.textContent) return;
    this.properties.replaceChildren(
      ...properties.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
    );
  }
}

/** Formats the range of the true heights. It differs from the size if a pass has exaggerated the terrain. */
function heightsOf({ terrains }: Model): [string, string][] {
  const heights = terrains.flatMap(({ metadata }) => (metadata.isScenery ? [] : metadata.heights));
  return heights.length ? [["Heights", `${rounded(Math.min(...heights))} to ${rounded(Math.max(...heights))} m`]] : [];
}

/** Formats a part's application data. Nested objects and empty values are omitted. */
function dataOf(data: object): [string, string][] {
  return Object.entries(data).flatMap(([name, value]): [string, string][] => {
    const items = [value].flat();
    const text = items.map((item) => (typeof item === "number" ? rounded(item, 7) : item)).join(", ");
    return text && items.every((item) => typeof item !== "object") ? [[name, text]] : [];
  });
}

/** Formats an object's local transform. The rotation is about its own X, Y and Z axes, in that order. */
function transformOf({ position, rotation, scale }: Object3D): [string, string][] {
  const degrees = [rotation.x, rotation.y, rotation.z].map(
    (angle) => `${Number(MathUtils.radToDeg(angle).toFixed(2))}°`,
  );
  const listed = (vector: Vector3) => [...vector].map((number) => rounded(number, 7)).join(", ");
  return [
    ["Position", listed(position)],
    ["Rotation", degrees.join(", ")],
    ["Scale", listed(scale)],
  ];
}

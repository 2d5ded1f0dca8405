// The chosen part: its box in the view, its facts, and what can be done with it.

import { Box3, Box3Helper, type LineBasicMaterial, MathUtils, type Object3D, Vector3 } from "three";
import { button, element } from "../dom";
import { lengths, rounded } from "../numbers";
import type { Model } from "../scene/model";
import { boundsOf, isShape, isShown, type Shape, setShown, shapesIn, triangleCount } from "../scene/shapes";
import type { SceneView } from "../scene/view";
import type { Heirs } from "./heirs";
import { labelOf, Tree } from "./tree";

export class Parts {
  readonly panel = element("aside");
  private readonly tree = new Tree((part) => this.choose(part));
  private readonly facts = element("dl", { ariaLabel: "Facts" });
  private readonly outline = new Box3Helper(new Box3(), "#ffb020");
  private readonly hide = button("Hide", () => this.setShown(this.shapes, !this.shapes.some(isShown)));
  private readonly isolate = button("Isolate", () => this.showOnlyChosen());
  private readonly frame = button("Frame", () => this.frameChosen());
  private readonly showAll = button("Show all", () => this.setShown(this.view.model?.shapes ?? [], true));
  private chosen: Object3D | null = null;
  private shapes: Shape[] = [];
  private isStale = true;

  constructor(private readonly view: SceneView) {
    const actions = element("div", { className: "row" }, this.hide, this.isolate, this.frame, this.showAll);
    this.panel.append(this.tree.search, this.tree.list, actions, this.facts);
    (this.outline.material as LineBasicMaterial).depthTest = false;
    this.outline.renderOrder = 1;
    view.stage.scene.add(this.outline);
    view.stage.steps.push(() => this.refresh());
  }

  /** What was hidden or chosen in the last scene stays so. */
  show(model: Model, heirs: Heirs): void {
    for (const [old, heir] of heirs) if (isShape(old) && isShape(heir) && !isShown(old)) setShown(heir, false);
    this.tree.show(model, heirs);
    this.choose((this.chosen && heirs.get(this.chosen)) ?? null);
  }

  choose(part: Object3D | null): void {
    this.chosen = part;
    this.shapes = part ? shapesIn(part) : [];
    this.changed();
    this.refresh(); // The facts take room from the tree, so they come first.
    this.tree.mark(part);
  }

  private changed(): void {
    this.hide.disabled = this.isolate.disabled = this.frame.disabled = !this.shapes.length;
    this.hide.textContent = this.shapes.length && !this.shapes.some(isShown) ? "Show" : "Hide";
    this.showAll.disabled = this.view.model?.shapes.every(isShown) ?? true;
    this.isStale = true;
    this.view.stage.redraw();
  }

  private setShown(shapes: Shape[], shown: boolean): void {
    for (const shape of shapes) setShown(shape, shown);
    this.tree.dimHidden();
    this.changed();
  }

  private showOnlyChosen(): void {
    for (const shape of this.view.model?.shapes ?? []) setShown(shape, false);
    this.setShown(this.shapes, true);
  }

  private frameChosen(): void {
    this.view.navigation.onTaken();
    this.view.navigation.frame(boundsOf(this.shapes));
  }

  /** A chosen part may move, and tiles come and go. The whole of any other scene is measured once. */
  private refresh(): void {
    const { model, world } = this.view;
    if (!model || !(this.isStale || this.chosen || model.tileSets.length)) return;
    this.isStale = false;
    const shapes = this.chosen ? this.shapes : model.shapes;
    const bounds = boundsOf(shapes);
    this.outline.box.copy(bounds);
    // A tap that reads a height chooses the terrain too, and a box round all would only be in the way.
    const isAllTheGround = model.terrains.length > 0 && shapes.length === model.shapes.length;
    this.outline.visible = this.chosen !== null && !bounds.isEmpty() && !isAllTheGround;
    const facts: [string, string][] = [["Part", this.chosen ? labelOf(this.chosen) : "the whole scene"]];
    if (this.chosen) facts.push(...transformOf(this.chosen));
    if (shapes.length) facts.push(["Size", lengths(...bounds.getSize(new Vector3()).divide(world.scale))]);
    facts.push(["Triangles", triangleCount(shapes).toLocaleString("en")]);
    if (facts.flat().join("") === this.facts.textContent) return;
    this.facts.replaceChildren(
      ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
    );
  }
}

/** In its parent's frame. The turns are about its own X, Y and Z, in that order. */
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

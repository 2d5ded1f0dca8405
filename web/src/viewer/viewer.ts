// Lays out the viewer's controls, and passes each loaded scene to them.

import { button, element, isTyping, labelled, save, select } from "../dom";
import { freeKeysAfterClicks } from "../focus";
import { exaggeration } from "../scene/exaggeration";
import type { Manifest } from "../scene/manifest";
import { type Model, nameOf } from "../scene/model";
import { readout } from "../scene/readout";
import type { TilesRendererClass } from "../scene/tiles";
import { SceneView } from "../scene/view";
import { WarningList } from "../warnings";
import type { WorldRunner } from "../world/runner";
import { compass } from "./compass";
import { matchNodes } from "./mapping";
import { Measure } from "./measure";
import { Parts } from "./parts";
import { Timeline } from "./timeline";

const MAX_CLICK_DISTANCE = 5; // pixels

/** The classes that only some pages need. Each entry point imports its own, so that the other pages stay small. */
export interface OptionalParts {
  TilesRenderer?: TilesRendererClass;
  WorldRunner?: typeof WorldRunner;
}

export class Viewer {
  private readonly page = element("div", { className: "viewer", ariaBusy: "true" });
  private readonly view: SceneView;
  private readonly parts: Parts;
  private readonly measure: Measure;
  private readonly timeline: Timeline;
  private readonly runner?: WorldRunner;
  private readonly choices = element("span", { className: "row" });
  private readonly exaggerationSlider: HTMLElement;
  private readonly emptyNotice = element("p", { className: "empty", hidden: true }, "This scene has no shapes.");
  private readonly warnings = new WarningList();

  constructor({ TilesRenderer, WorldRunner }: OptionalParts) {
    const { page } = this;
    const host = element("main");
    const bar = element("header");
    page.append(bar, host);
    document.body.append(page);
    this.view = new SceneView(host, TilesRenderer);
    this.parts = new Parts(this.view);
    this.measure = new Measure(this.view);
    this.timeline = new Timeline(this.view);
    this.runner = WorldRunner && new WorldRunner(page, this.view);
    this.exaggerationSlider = exaggeration(this.view);
    this.exaggerationSlider.hidden = true;
    bar.append(
      element("h1", {}, document.title),
      this.runner?.button ?? "",
      button("Fit", () => this.view.frameAll()),
      this.choices,
      this.exaggerationSlider,
      this.measure.toggle,
      button("Save image", () => this.saveImage()),
      this.partsToggle(),
    );
    const facts = element("div", { className: "facts" }, this.measure.result, readout(this.view));
    host.append(this.emptyNotice, this.warnings.root, facts, compass(this.view), this.timeline.caption);
    page.append(this.parts.panel, this.timeline.bar);
    this.listen();
  }

  async show(manifest: Manifest): Promise<void> {
    const previous = this.view.model;
    const model = await this.view.show(manifest);
    this.parts.show(model, matchNodes(previous?.root, model.root));
    this.emptyNotice.hidden = model.shapes.length > 0;
    this.measure.clear();
    this.timeline.show(model);
    this.runner?.offer(manifest.world ?? null);
    this.choices.replaceChildren(...this.choicesFor(model));
    this.exaggerationSlider.hidden = !model.terrains.length || Boolean(this.view.navigation.planet);
    this.warnings.show(manifest.warnings ?? []);
    this.warnings.root.open = innerWidth > 700;
    await this.view.stage.drawn();
    this.page.ariaBusy = "false";
  }

  private choicesFor({ cameras, lights, slope }: Model): HTMLElement[] {
    const { view } = this;
    const names = cameras.map((camera, number): [string, string] => [
      `${number}`,
      nameOf(camera) || camera.name || `Camera ${number + 1}`,
    ]);
    const viewpoints = select([["", "Viewpoint…"], ...names], (number) => {
      const camera = cameras[Number.parseInt(number, 10)];
      if (camera) view.lookThrough(camera);
      viewpoints.value = "";
    });
    viewpoints.ariaLabel = "Viewpoint";
    const sceneLights = element("input", { type: "checkbox", checked: view.lighting.usesOwnLights });
    sceneLights.onchange = () => view.lighting.chooseOwnLights(sceneLights.checked);
    return [
      ...(cameras.length ? [viewpoints] : []),
      ...(lights.length && slope === null ? [labelled("Scene lights", sceneLights)] : []),
    ];
  }

  private partsToggle(): HTMLElement {
    const { panel } = this.parts;
    const toggle = button("Parts", () => open(Boolean(panel.hidden)));
    const open = (isOpen: boolean) => {
      panel.hidden = !isOpen;
      toggle.ariaPressed = String(isOpen);
    };
    open(innerWidth > 700);
    return toggle;
  }

  private async saveImage(): Promise<void> {
    const image = await this.view.stage.screenshot();
    if (image) save(image, `${document.title.replace(/\.\w+$/, "")}.png`);
  }

  private listen(): void {
    const { canvas } = this.view.stage;
    freeKeysAfterClicks();
    let pressed = { clientX: 0, clientY: 0 };
    let released = pressed;
    canvas.addEventListener("pointerdown", (event) => {
      pressed = event;
    });
    canvas.addEventListener("pointerup", (event) => {
      released = event;
    });
    // A click's own coordinates are rounded, so it would not hit the point that the readout describes.
    canvas.addEventListener("click", () => {
      if (Math.hypot(released.clientX - pressed.clientX, released.clientY - pressed.clientY) > MAX_CLICK_DISTANCE)
        return;
      const hit = this.view.hitAt(released);
      if (!this.measure.isOn) this.parts.choose(hit && this.view.model ? this.view.model.partOf(hit.object) : null);
      else if (hit) this.measure.add(hit.point);
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !isTyping(event)) this.parts.choose(null);
    });
  }
}

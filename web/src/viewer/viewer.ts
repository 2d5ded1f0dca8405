// Lays out the viewer's parts, and hands each scene to them.

import { button, element, isTyping, labelled, save, select } from "../dom";
import { freeKeysAfterClicks } from "../focus";
import { exaggeration } from "../scene/exaggeration";
import type { Manifest } from "../scene/manifest";
import { type Model, nameOf } from "../scene/model";
import { readout } from "../scene/readout";
import { SceneView } from "../scene/view";
import { compass } from "./compass";
import { heirsOf } from "./heirs";
import { Measure } from "./measure";
import { Parts } from "./parts";
import { Timeline } from "./timeline";

const LONGEST_CLICK = 5; // pixels

export class Viewer {
  private readonly view: SceneView;
  private readonly parts: Parts;
  private readonly measure: Measure;
  private readonly timeline: Timeline;
  private readonly choices = element("span", { className: "row" });
  private readonly stretch: HTMLElement;
  private readonly emptiness = element("p", { className: "empty", hidden: true }, "This scene has no shapes.");
  private readonly warnings = element("details", { className: "warnings", hidden: true });

  constructor(private readonly page: HTMLElement) {
    const host = element("main");
    const bar = element("header");
    page.append(bar, host);
    this.view = new SceneView(host);
    this.parts = new Parts(this.view);
    this.measure = new Measure(this.view);
    this.timeline = new Timeline(this.view);
    this.stretch = exaggeration(this.view);
    this.stretch.hidden = true;
    bar.append(
      element("h1", {}, document.title),
      button("Fit", () => this.view.frameAll()),
      this.choices,
      this.stretch,
      this.measure.toggle,
      button("Save picture", () => this.savePicture()),
      this.partsToggle(),
    );
    const facts = element("div", { className: "facts" }, this.measure.result, readout(this.view));
    host.append(this.emptiness, this.warnings, facts, compass(this.view), this.timeline.caption);
    page.append(this.parts.panel, this.timeline.bar);
    this.listen();
  }

  async show(manifest: Manifest): Promise<void> {
    const last = this.view.model;
    const model = await this.view.show(manifest);
    this.parts.show(model, heirsOf(last?.root, model.root));
    this.emptiness.hidden = model.shapes.length > 0;
    this.measure.clear();
    this.timeline.show(model);
    this.choices.replaceChildren(...this.choicesFor(model));
    this.stretch.hidden = !model.terrains.length || Boolean(this.view.navigation.planet);
    this.showWarnings(manifest.warnings ?? []);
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
    const own = element("input", { type: "checkbox", checked: view.lighting.usesOwnLights });
    own.onchange = () => view.lighting.chooseOwnLights(own.checked);
    return [
      ...(cameras.length ? [viewpoints] : []),
      ...(lights.length && slope === null ? [labelled("Own lights", own)] : []),
    ];
  }

  private showWarnings(warnings: string[]): void {
    const heading = warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`;
    const list = element("ul", {}, ...warnings.map((warning) => element("li", {}, warning)));
    this.warnings.replaceChildren(element("summary", {}, heading), list);
    this.warnings.hidden = !warnings.length;
    this.warnings.open = innerWidth > 700;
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

  private async savePicture(): Promise<void> {
    const picture = await this.view.stage.picture();
    if (picture) save(picture, `${document.title.replace(/\.\w+$/, "")}.png`);
  }

  private listen(): void {
    const { canvas } = this.view.stage;
    freeKeysAfterClicks();
    let pressed = { clientX: 0, clientY: 0 };
    canvas.addEventListener("pointerdown", (event) => {
      pressed = event;
    });
    canvas.addEventListener("click", (event) => {
      if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > LONGEST_CLICK) return;
      const hit = this.view.hitAt(event);
      if (!this.measure.isOn) this.parts.choose(hit && this.view.model ? this.view.model.partOf(hit.object) : null);
      else if (hit) this.measure.add(hit.point);
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !isTyping(event)) this.parts.choose(null);
    });
  }
}

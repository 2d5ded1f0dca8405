// Provides the viewer's Run button, and switches between the viewer and the running world.

import { button } from "../dom";
import type { SceneView } from "../scene/view";
import type { World } from "./messages";
import { WorldScreen } from "./screen";

export class WorldRunner {
  readonly button = button("Run the world and its scripts", () => this.run());
  private world: World | null = null;
  private screen: WorldScreen | null = null;
  private wasPlaying = false;

  constructor(
    private readonly viewer: HTMLElement,
    private readonly view: SceneView,
  ) {
    Object.assign(this.button, { className: "main", hidden: true });
  }

  /** Offers a newly loaded scene's world, if it has one. A running world is replaced by it. */
  offer(world: World | null): void {
    this.world = world;
    this.button.hidden = !world;
    if (this.screen) this.run();
  }

  private run(): void {
    this.stop();
    if (!this.world) return;
    const { playback, stage } = this.view;
    this.wasPlaying = playback?.isPlaying === true;
    if (playback) playback.isPlaying = false; // Drawing the covered viewer would slow the world down.
    const antialias = stage.renderer.getContextAttributes()?.antialias === true;
    const actions = [button("Restart", () => this.run()), button("Back to the viewer", () => this.stop())];
    this.screen = new WorldScreen({ world: this.world, antialias }, actions);
    this.viewer.classList.add("covered");
  }

  private stop(): void {
    if (!this.screen) return;
    const { playback, stage } = this.view;
    if (playback) playback.isPlaying ||= this.wasPlaying;
    stage.redraw();
    this.screen.close();
    this.screen = null;
    this.viewer.classList.remove("covered");
  }
}

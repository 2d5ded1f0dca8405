// Plays a scene's animation clips, and tracks the current clip and time.

import { AnimationMixer, Bone, type Camera, LoopOnce, MathUtils, type Object3D, PropertyBinding } from "three";
import type { Clip, Model } from "./model";

const DEFAULT_FRAME = 1 / 25; // seconds

export class Playback {
  clip: Clip | null = null;
  time = 0;
  speed = 1;
  isPlaying = false;
  /** The camera that the current clip animates, if the clip is a tour: it moves no shape, or only a globe. */
  tour: Camera | null = null;
  private movedNames = new Set<string>();
  private readonly mixer: AnimationMixer;

  constructor(private readonly model: Model) {
    this.mixer = new AnimationMixer(model.root);
    // Prefer a clip that starts by itself. A tour is preferred only if the scene opens at its camera.
    const opening = model.clips.find((clip) => {
      this.select(clip);
      return clip.autoplay && (!this.tour || this.tour === model.cameras[0]);
    });
    this.choose(opening ?? model.clips[0] ?? null);
  }

  get duration(): number {
    return this.clip?.animation.duration ?? 0;
  }

  get gloss(): string {
    return this.clip?.glosses.findLast(({ time }) => time <= this.time + 1e-6)?.gloss ?? "";
  }

  /** Selects a clip and rewinds it. With null, the scene returns to its rest pose. */
  choose(clip: Clip | null): void {
    this.mixer.stopAllAction();
    this.select(clip);
    this.seek(0);
  }

  /** Checks whether the current clip moves an object or one of its ancestors. */
  moves(object: Object3D | null): boolean {
    return object !== null && (this.movedNames.has(object.name || object.uuid) || this.moves(object.parent));
  }

  /**
   * Restores the playback state of the previous scene, if this scene has the same clip. Otherwise an autoplay clip
   * starts, unless it is a tour or the user prefers reduced motion.
   */
  restoreFrom(previous: Playback | null): void {
    const { clips } = this.model;
    const same = clips.find(({ animation }) => animation.name === previous?.clip?.animation.name);
    const wasAtRest = previous?.clip === null && previous.model.clips.length > 0;
    if (previous && (same || wasAtRest)) {
      this.choose(same ?? null);
      this.seek(previous.time);
      this.speed = previous.speed;
      this.isPlaying = previous.isPlaying;
    } else {
      const allowsMotion = !matchMedia("(prefers-reduced-motion: reduce)").matches;
      this.isPlaying = this.clip?.autoplay === true && !this.tour && allowsMotion;
    }
  }

  seek(time: number): void {
    this.time = MathUtils.clamp(time, 0, this.duration);
    if (this.clip) {
      const action = this.mixer.clipAction(this.clip.animation).setLoop(LoopOnce, 1).play();
      Object.assign(action, { time: this.time, paused: true });
      this.mixer.update(0);
    }
    this.model.updatePose();
  }

  /** Pauses, and steps forwards or backwards by `count` frames. If keyframes are sparse, a frame is 1/25 s. */
  stepFrames(count: number): void {
    const keyframes = this.clip?.animation.tracks.reduce((most, { times }) => Math.max(most, times.length), 0) ?? 0;
    const spacing = this.duration / Math.max(keyframes - 1, 1);
    const frame = spacing > 0 && spacing < 2.5 * DEFAULT_FRAME ? spacing : DEFAULT_FRAME;
    this.isPlaying = false;
    this.seek((Math.round(this.time / frame) + count) * frame);
  }

  advance(seconds: number): void {
    if (!this.isPlaying || !this.duration) return;
    const time = (this.time % this.duration) + seconds * this.speed; // A clip that has ended starts again.
    this.isPlaying = this.clip?.loops === true || time < this.duration;
    this.seek(this.isPlaying ? time % this.duration : this.duration);
  }

  private select(clip: Clip | null): void {
    const { cameras, shapes, parts, terrains } = this.model;
    this.clip = clip;
    this.movedNames = new Set(clip?.animation.tracks.map(({ name }) => PropertyBinding.parseTrackName(name).nodeName));
    const camera = cameras.find((camera) => this.moves(camera));
    const movesShapes = () =>
      shapes.some((shape) => this.moves(shape)) || [...parts].some((part) => part instanceof Bone && this.moves(part));
    const isGlobe = terrains.some(({ metadata }) => metadata.planet);
    this.tour = camera && (isGlobe || !movesShapes()) ? camera : null;
  }
}

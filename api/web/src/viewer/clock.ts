import type { Scene } from "../api/types.ts";
import { Changing } from "../common/store.ts";

const BRIEF = 2; // s; a shorter movement is played slowly
const REST_MILLISECONDS = 1200; // on the contact or the last pose, before it first plays

/** The time that a viewer, its slider and the cursors of its plots all show. */
export class Clock extends Changing {
  start = 0;
  end = 0;
  time = 0;
  speed = 1;
  isPlaying = false;
  #isNew = true;
  #frame = 0;
  #timer = 0;

  /** A newer scene plays on from where the older one was. */
  span(scenes: Scene[]): void {
    this.start = Math.min(...scenes.map(({ times }) => times[0]));
    this.end = Math.max(...scenes.map(({ times }) => times.at(-1)!));
    if (this.#isNew && this.end > this.start) {
      this.#isNew = false;
      this.time = scenes[0].moment;
      this.speed = this.end - this.start > BRIEF ? 1 : 0.25;
      const likesMotion = !matchMedia("(prefers-reduced-motion: reduce)").matches;
      if (likesMotion) this.#timer = setTimeout(() => this.play(), REST_MILLISECONDS);
    }
    this.#show(this.time);
  }

  play(): void {
    this.pause();
    this.isPlaying = true;
    let last: number | undefined;
    const tick = (now: number) => {
      const next = this.time + (this.speed * (now - (last ?? now))) / 1000;
      last = now;
      this.#frame = requestAnimationFrame(tick);
      // The last frame is shown before it starts again, however slow the screen is.
      this.#show(this.time >= this.end ? this.start : next);
    };
    this.#frame = requestAnimationFrame(tick);
    this.changed();
  }

  playFromTheStart(): void {
    this.#show(this.start);
    this.play();
  }

  pause(): void {
    clearTimeout(this.#timer);
    cancelAnimationFrame(this.#frame);
    this.isPlaying = false;
    this.changed();
  }

  seek(time: number): void {
    this.pause();
    this.#show(time);
  }

  #show(time: number): void {
    this.time = Math.min(Math.max(time, this.start), this.end);
    this.changed();
  }
}

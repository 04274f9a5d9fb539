import type { Position } from "../api/types.ts";
import { Quaternion, Vector3 } from "./three.ts";

/** A time of a scene, between two of its frames. Before the first or after the last, that one holds. */
export class Instant {
  readonly #before: number;
  readonly #after: number;
  readonly #share: number;

  constructor(times: number[], time: number) {
    const later = times.findIndex((each) => each > time);
    this.#after = later < 0 ? times.length - 1 : later;
    this.#before = later < 0 ? this.#after : Math.max(0, later - 1);
    const span = times[this.#after] - times[this.#before];
    this.#share = span ? (time - times[this.#before]) / span : 0;
  }

  number(values: number[]): number {
    return values[this.#before] + this.#share * (values[this.#after] - values[this.#before]);
  }

  point(track: Position[]): Vector3 {
    return vector(track[this.#before]).lerp(vector(track[this.#after]), this.#share);
  }

  /** Nothing is made up across a gap in a recording. */
  recorded(track: (Position | null)[]): Vector3 | undefined {
    if (track[this.#before] && track[this.#after]) return this.point(track as Position[]);
    const nearest = track[this.#share < 0.5 ? this.#before : this.#after];
    return nearest ? vector(nearest) : undefined;
  }

  rotation(quaternions: number[][]): Quaternion {
    const before = new Quaternion().fromArray(quaternions[this.#before]).normalize();
    const after = new Quaternion().fromArray(quaternions[this.#after]).normalize();
    return before.slerp(after, this.#share);
  }
}

export function vector(position: Position): Vector3 {
  return new Vector3().fromArray(position);
}

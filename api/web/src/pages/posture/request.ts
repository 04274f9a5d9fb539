/** What the page itself knows of a posture's request. */

import type { FieldError } from "../../api/types.ts";
import { capitalised, inWords } from "../../common/words.ts";
import type { Draft } from "../../forms/draft.ts";
import { asList, asMapping, asPosition, type Mapping } from "../../forms/paths.ts";
import type { Conversation } from "./conversation.ts";

export const BUILD_KEYS = ["sex", "percentile", "stature", "mass"];
const FURTHEST = 10; // m; a greater number is in another unit
const TALLEST = 3;
const SAME_POINT = 0.0005; // m

export function effectorsOf(data: Mapping): Mapping[] {
  return asList(data.effectors).map(asMapping);
}

/** Of `human`. */
export function isOnAFoot({ body, marker }: Mapping): boolean {
  return /^(foot|toes?|ankle|heel)_[rl]$/.test(String(body ?? marker));
}

export function nameOfEffector({ name, marker, body }: Mapping): string {
  return capitalised(inWords(String(name ?? marker ?? body ?? "point")));
}

/** For one person, whoever else is listed. */
export function requestOf({ people: _, ...request }: Mapping): Mapping {
  return { effectors: [], ...request };
}

/** Lengths that seem to be in centimetres or millimetres. */
export function doubtsOf(data: Mapping): FieldError[] {
  const doubts: FieldError[] = [];
  function check(field: string, value: unknown, greatest: number) {
    if (typeof value !== "number" || Math.abs(value) <= greatest) return;
    const metres = value / (Math.abs(value) / 100 <= TALLEST ? 100 : 1000);
    doubts.push({ field, message: `Lengths are in metres. Did you mean ${metres} and not ${value}?` });
  }
  check("stature", data.stature, TALLEST);
  effectorsOf(data).forEach(({ target }, place) => {
    for (const value of asList(target)) check(`effectors[${place}].target`, value, FURTHEST);
  });
  return doubts;
}

/** On another person the server moves each point to the same spot of that body. The request has to follow. */
export function takeOverPoints(draft: Draft, { posed, answered }: Conversation): void {
  // Once the person has changed again, these points would be taken for ones of the newer body.
  if (BUILD_KEYS.some((key) => answered[key] !== draft.data[key])) return;
  effectorsOf(answered).forEach((asked, place) => {
    const found = posed?.effectors[place];
    const point = asPosition(asked.point);
    const isStillAsked = JSON.stringify(draft.get("effectors", place, "point")) === JSON.stringify(point);
    if (!found || !point || !asked.body || !isStillAsked) return;
    if (Math.hypot(...point.map((value, axis) => value - found.point[axis])) < SAME_POINT) return;
    draft.set(["effectors", place, "point"], found.point.map((value) => Number(value.toFixed(4))));
  });
}

/** The request in a form that an address can carry. */
export function packed(text: string): string {
  return encodeURIComponent(text);
}

export function unpacked(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return "link: [It is cut short or damaged";
  }
}

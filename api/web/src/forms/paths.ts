/** Places in a document, and reading what stands there without trusting its shape. */

import type { Position } from "../api/types.ts";

export type Path = (string | number)[];
export type Mapping = Record<string, unknown>;

/** As the server's errors write it: `objective[0].window`. */
export function fieldName(path: Path): string {
  return path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("").replace(
    /^\./,
    "",
  );
}

export function isWithin(field: string, outer: string): boolean {
  return field === outer || field.startsWith(`${outer}.`) || field.startsWith(`${outer}[`);
}

export function valueAt(data: unknown, path: Path): unknown {
  const below = (value: unknown, step: string | number) =>
    value instanceof Object && Object.hasOwn(value, step) ? (value as Mapping)[step] : undefined;
  return path.reduce(below, data) ?? undefined;
}

export function isMapping(value: unknown): value is Mapping {
  return value instanceof Object && !Array.isArray(value);
}

export function asMapping(value: unknown): Mapping {
  return isMapping(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asPosition(value: unknown): Position | undefined {
  const parts = asList(value);
  return parts.length === 3 && parts.every(Number.isFinite) ? (parts as Position) : undefined;
}

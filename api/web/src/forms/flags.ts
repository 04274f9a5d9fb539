/** The server's messages name a command's flags. On a page, each stands for one of its fields. */

import type { FieldError } from "../api/types.ts";

/** The labels of those fields, by their keys in a job. */
export const LABELS = {
  up: "Up axis",
  units: "Unit of the recordings",
  subject: "Subject's prefix",
  labels: "Labels",
  lowpass: "Filter",
  allow_few_markers: "Go on with few markers",
  drop: "Leave out",
  as_millard: "Read old muscles as Millard muscles",
  soft_limits: "Keep joints in their ranges",
};

/** `--up z` is the key `up` with the value z, and so is `up: z`. */
function fieldIn(code: string): { key: keyof typeof LABELS; value: string } | undefined {
  const [, name, value] = code.match(/^(?:--)?([a-z_-]+):? ?(.*)$/s) ?? [];
  const key = name?.replaceAll("-", "_").replace(/^label$/, "labels");
  return key && Object.hasOwn(LABELS, key) ? { key: key as keyof typeof LABELS, value } : undefined;
}

export function wordsForCode(code: string): string | undefined {
  const field = fieldIn(code);
  if (!field) return undefined;
  return field.value && field.value !== "true" ? `${LABELS[field.key]}: ${field.value}` : LABELS[field.key];
}

/** An error whose remedy is another field goes to that field. `places` has those that are not at the top. */
export function atItsRemedy(error: FieldError, places: Record<string, string>): FieldError {
  const codes = [...error.message.matchAll(/`([^`]+)`/g)].map(([, code]) => code);
  const remedy = codes.map(fieldIn).find(Boolean)?.key;
  const field = remedy && remedy in places ? remedy : error.field;
  return { field: Object.hasOwn(places, field) ? places[field] : field, message: error.message };
}

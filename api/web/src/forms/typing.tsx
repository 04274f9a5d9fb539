/** Between the text that is typed and the value that it means. */

import { useState } from "preact/hooks";

/** What ties an input to its label and its errors. */
export interface Control {
  "id": string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

interface TypedProps extends Partial<Control> {
  "value": unknown;
  "shown": (value: unknown) => string;
  "read": (text: string) => unknown;
  "onChange": (value: unknown) => void;
  "placeholder"?: string;
  "aria-label"?: string;
}

/** What was typed stays as it was typed, as "1." or "0.50" does, for as long as it means the value. */
export function TypedInput({ value, shown, read, onChange, ...attributes }: TypedProps) {
  const [typed, setTyped] = useState("");
  const text = JSON.stringify(read(typed)) === JSON.stringify(value) ? typed : shown(value);

  function changed(text: string) {
    setTyped(text);
    onChange(read(text));
  }

  return (
    <input
      type="text"
      autocomplete="off"
      spellcheck={false}
      value={text}
      onInput={(event) => changed(event.currentTarget.value)}
      {...attributes}
    />
  );
}

/** What is no number stays text, and so gets an error. A comma may stand for the point, except as in 1,000. */
export function numberIn(text: string, factor = 1): number | string | undefined {
  const plain = text.trim().replace("−", "-").replace(
    /^([-+]?\d*),(\d{1,2}|\d{4,})$|^([-+]?0),(\d+)$/,
    "$1$3.$2$4",
  );
  if (!plain) return undefined;
  const isNumber = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) && Number.isFinite(Number(plain));
  return isNumber ? tidy(Number(plain) / factor) : text;
}

function tidy(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(12));
}

export function asText(value: unknown, factor = 1): string {
  if (typeof value === "number") return String(tidy(value * factor));
  return value instanceof Object ? JSON.stringify(value) : String(value ?? "");
}

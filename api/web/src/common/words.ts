/** Numbers, times and names as people read them. */

/** To four significant figures, as the reports have them. */
export function shown(value: number): string {
  return String(Number(value.toPrecision(4)));
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en");
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return `${whole(seconds / 3600)} h`;
}

export function when(isoTime: string): string {
  return new Date(isoTime).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
    hour12: false,
  });
}

/** `knee_flexion_r` as "right knee flexion". */
export function inWords(name: string): string {
  const [, part, side] = name.match(/^(.*?)(?:_([rl]))?$/s)!;
  const prefix = { r: "right ", l: "left " }[side] ?? "";
  return prefix + part.replaceAll("_", " ");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

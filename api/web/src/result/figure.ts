/** The plots of a view, which the server sends in the form that plotly.js takes. */

import type { View } from "../api/types.ts";
import { BLUE, ORANGE } from "../common/theme.ts";

export interface Curve {
  type: string;
  mode?: string;
  /** plotly.js reads some HTML in it, so it is escaped. */
  name?: string;
  x: (number | string)[];
  y: (number | string | null)[];
  line?: { color?: string; width?: number; dash?: string };
  marker?: { color?: string; size?: number; symbol?: string; line?: { width: number } };
  showlegend?: boolean;
  hoverinfo?: string;
  /** For each mark, what a click on it chooses. */
  customdata?: (number | string | null)[];
  meta?: { part: string; side: "right" | "left" | "" };
}

export interface Axis {
  title?: { text: string };
  range?: number[];
  [setting: string]: unknown;
}

export interface Figure {
  title: string;
  data: Curve[];
  layout: { height: number; showlegend: boolean; colorway: string[]; xaxis: Axis; yaxis: Axis };
}

/** A curve of this colour takes that of the text, in the dark too. */
export const INK = "#0f172a";
const SMALL_HEIGHT = 170;
const SIDE_LINES = {
  "right": { color: BLUE },
  "left": { color: ORANGE, dash: "5px,3px" },
  "": { color: BLUE },
};

export function figuresOf(sent: View["motion_figures"]): Figure[] {
  return sent as unknown as Figure[];
}

/** A small plot for each joint or muscle. The left side is dashed, so that neither side can hide the other. */
export function byPart(figure: Figure): Figure[] {
  if (!figure.data.every((curve) => curve.meta)) return [figure];
  const parts = Map.groupBy(figure.data, (curve) => curve.meta!.part);
  return [...parts].map(([part, curves]) => ({
    title: part.replaceAll("_", " "),
    data: curves.map((curve) => ({ ...curve, line: { ...SIDE_LINES[curve.meta!.side], ...curve.line } })),
    layout: { ...figure.layout, height: SMALL_HEIGHT, showlegend: false },
  }));
}

/** The colour of each side that it has. */
export function sidesOf({ data }: Figure): Record<string, string> {
  const sides = data.map(({ meta }) => meta?.side).filter((side) => side === "right" || side === "left");
  return Object.fromEntries(sides.map((side) => [side, SIDE_LINES[side].color]));
}

export function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function unescaped(name: string): string {
  return new DOMParser().parseFromString(name, "text/html").body.textContent ?? "";
}

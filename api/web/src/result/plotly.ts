/** Drawing a figure with plotly.js. A report carries that script, and the pages fetch it when it is needed. */

import { loadScript } from "../common/scripts.ts";
import { palette } from "../common/theme.ts";
import { type Axis, type Figure, INK } from "./figure.ts";

interface Plotly {
  react(plot: HTMLElement, data: unknown[], layout: object, options: object): Promise<unknown>;
  purge(plot: HTMLElement): void;
}

/** An element that plotly.js has drawn in. */
export type Drawn = HTMLElement & Partial<Pick<Figure, "data" | "layout">>;

const MARK_REACH = 20; // pixels

export function plotly(): Plotly | undefined {
  return (globalThis as { Plotly?: Plotly }).Plotly;
}

let queue: Promise<unknown> | undefined;

/** One plot at a time, so that the page answers the user in between. */
export function inTurn(work: () => void): void {
  queue ??= plotly() ? Promise.resolve() : loadScript("static/plotly.js");
  queue = queue.then(() => new Promise((resolve) => setTimeout(resolve))).then(work).catch(reportError);
}

export function draw(plot: HTMLElement, { data, layout }: Figure): void {
  const { ink, grid } = palette();
  const isMap = data.some(({ type }) => type === "heatmap");
  const canZoom = !matchMedia("(pointer: coarse)").matches; // a finger scrolls the page
  const axis = (own: Axis) => ({
    ...structuredClone(own),
    title: { ...own.title, standoff: 4, font: { size: 11 } },
    gridcolor: grid,
    zerolinecolor: grid,
    fixedrange: !canZoom,
    automargin: true,
  });
  const shown = {
    ...layout,
    width: plot.clientWidth,
    margin: { l: 46, r: 8, t: 6, b: 34 },
    showlegend: false,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: "system-ui, sans-serif", size: 11, color: ink },
    xaxis: axis(layout.xaxis),
    yaxis: { ...axis(layout.yaxis), ...(isMap && { side: "left" }) },
    dragmode: canZoom && "zoom",
    modebar: { bgcolor: "transparent", color: ink, activecolor: ink },
    uirevision: 1, // a newer figure keeps the user's zoom
  };
  const curves = data.map((curve) =>
    curve.line?.color === INK ? { ...curve, line: { ...curve.line, color: ink } } : { ...curve }
  );
  const canHover = matchMedia("(hover: hover)").matches; // or else the buttons would always cover the curves
  const buttons = [["toImage", "resetScale2d"]];
  const options = { displaylogo: false, modeBarButtons: buttons, displayModeBar: canHover && "hover" };
  plotly()!.react(plot, curves, shown, options);
}

/** The area between the axes, once it is drawn. */
export function areaOf(plot: Drawn): DOMRect | undefined {
  return plot.querySelector(".nsewdrag")?.getBoundingClientRect();
}

/** From 0 at the start of an axis to 1 at its end. */
export function shareAlong({ range, categoryarray }: Axis, value: number | string | null): number {
  const place = Array.isArray(categoryarray) ? categoryarray.indexOf(value) : Number(value);
  const [low, high] = range ?? [0, 1];
  return (place - low) / (high - low);
}

/**
 * The `customdata` of the mark nearest to a pointer, if one is within reach. The click event of plotly.js names
 * the mark under its hover label, which lags the pointer, and so misses a quick click.
 */
export function markNear(plot: Drawn, { clientX, clientY }: MouseEvent): number | string | undefined {
  const area = areaOf(plot);
  if (!area || !plot.layout || !plot.data) return undefined;
  let nearest: { mark?: number | string; pixels: number } = { pixels: MARK_REACH };
  for (const { x, y, customdata = [] } of plot.data) {
    for (const [place, mark] of customdata.entries()) {
      const across = area.left + area.width * shareAlong(plot.layout.xaxis, x[place]);
      const down = area.bottom - area.height * shareAlong(plot.layout.yaxis, y[place]);
      const pixels = Math.hypot(across - clientX, down - clientY);
      // A later curve has the single rows, which go before a mean in the same place.
      if (mark !== null && pixels <= nearest.pixels) nearest = { mark, pixels };
    }
  }
  return nearest.mark;
}

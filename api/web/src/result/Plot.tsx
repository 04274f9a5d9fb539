import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isPrinting } from "../common/Fold.tsx";
import { useStore } from "../common/store.ts";
import { isDark } from "../common/theme.ts";
import type { Clock } from "../viewer/clock.ts";
import { byPart, type Figure, INK, sidesOf, unescaped } from "./figure.ts";
import { areaOf, draw, type Drawn, inTurn, markNear, plotly, shareAlong } from "./plotly.ts";

interface Props {
  figure: Figure;
  /** Its time is marked by a cursor. */
  clock?: Clock;
  onMark?: (mark: number | string) => void;
  isUntitled?: boolean;
}

export function Plot({ figure, clock, onMark, isUntitled }: Props) {
  const plot = useRef<HTMLDivElement>(null);
  const cursor = useRef<HTMLDivElement>(null);
  const press = useRef<PointerEvent>(); // the click that follows a tap has no position of its own
  const dark = useStore(isDark);
  const printing = useStore(isPrinting);

  useLayoutEffect(() => {
    const element = plot.current!;
    let isCurrent = true;
    const redraw = () => {
      if (!isCurrent || !element.clientWidth) return;
      draw(element, figure);
      if (clock) placeCursor(element, cursor.current!, clock.time);
    };
    if (printing && plotly()) redraw();
    const resizing = new ResizeObserver(() => inTurn(redraw)); // which also reports the first size
    resizing.observe(element);
    const unsubscribe = clock?.subscribe(() => placeCursor(element, cursor.current!, clock.time));
    return () => {
      isCurrent = false;
      resizing.disconnect();
      unsubscribe?.();
    };
  }, [figure, clock, dark, printing]);
  useLayoutEffect(() => {
    const element = plot.current!;
    return () => plotly()?.purge(element);
  }, []);

  function clicked() {
    const mark = onMark && press.current && markNear(plot.current!, press.current);
    if (mark !== undefined) onMark!(mark);
  }

  return (
    <figure class="plot">
      {!isUntitled && <figcaption>{figure.title}</figcaption>}
      {figure.layout.showlegend && <Key colours={legendOf(figure)} />}
      <div class="drawing" onPointerDownCapture={(event) => (press.current = event)} onClickCapture={clicked}>
        <div ref={plot} style={{ height: figure.layout.height }} />
        <div ref={cursor} class="cursor" hidden />
      </div>
    </figure>
  );
}

/** A plot against time, as a small one for each joint or muscle. */
export function PlotsByPart({ figure, clock }: Props) {
  const parts = useMemo(() => byPart(figure), [figure]);
  return (
    <>
      <Key colours={sidesOf(figure)} />
      <div class="plots">
        {parts.map((part) => (
          <Plot key={part.title} figure={part} clock={clock} isUntitled={part === figure} />
        ))}
      </div>
    </>
  );
}

/** A legend. It stands above its plot, where it can cover no curve. */
export function Key({ colours }: { colours: Record<string, string> }) {
  return (
    <p class="key">
      {Object.entries(colours).map(([name, colour]) => (
        <span key={name}>
          <i style={{ background: colour }} />
          {name}
        </span>
      ))}
    </p>
  );
}

function legendOf({ data, layout: { colorway } }: Figure): Record<string, string> {
  const entries = data.flatMap(({ name, showlegend, line, marker }, place) => {
    const colour = line?.color ?? marker?.color ?? colorway[place % colorway.length];
    return name && showlegend !== false ? [[unescaped(name), colour === INK ? "currentColor" : colour]] : [];
  });
  return Object.fromEntries(entries);
}

function placeCursor(plot: Drawn, cursor: HTMLElement, time: number): void {
  const area = areaOf(plot);
  if (!area || !plot.layout) return;
  const share = shareAlong(plot.layout.xaxis, time);
  const { left, top } = plot.getBoundingClientRect();
  cursor.hidden = share < 0 || share > 1;
  cursor.style.height = `${area.height}px`;
  cursor.style.translate = `${area.left - left + share * area.width}px ${area.top - top}px`;
}

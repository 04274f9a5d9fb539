/** A running search: its best movement so far, and how each region improves. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { useFollowed, useRoute } from "../../api/loading.ts";
import type { History, Progress, View } from "../../api/types.ts";
import { Failure } from "../../common/Prose.tsx";
import { duration } from "../../common/words.ts";
import { type Curve, type Figure, INK } from "../../result/figure.ts";
import { Plot } from "../../result/Plot.tsx";
import { Result } from "../../result/Result.tsx";

const REST = 1.5; // s between two pictures, which each take the server a simulation
const HISTORY_SECONDS = 2;
const REGION_COLOURS = [
  "#2563eb",
  "#ea580c",
  "#16a34a",
  "#9333ea",
  "#dc2626",
  "#0891b2",
  "#ca8a04",
  "#db2777",
];
const MOST_IN_A_LEGEND = 12;

export function LiveSearch({ progress }: { progress: Progress }) {
  const best = progress.best_objective?.toString();
  const live = useFollowed<View>(`v1/jobs/${progress.id}/live`, best, REST);
  const history = useRoute<History>(`v1/jobs/${progress.id}/history`, HISTORY_SECONDS);
  const figure = useMemo(() => history.value?.items.length ? historyFigure(history.value) : undefined, [
    history.value,
  ]);
  const plot = figure && <Plot figure={figure} />;
  if (!live.value) {
    return (
      <>
        <p class="empty" role="status">
          {best ? "Simulating the best movement so far…" : "No movement has been scored yet."}
        </p>
        <Failure error={live.error} />
        {plot}
      </>
    );
  }
  return (
    <>
      <Age askedAt={live.askedAt!} isBest={live.version === best} />
      <Failure error={live.error} />
      <Result view={live.value}>{plot}</Result>
    </>
  );
}

/** It counts on by itself, also while the server is too busy to send anything. */
function Age({ askedAt, isBest }: { askedAt: number; isBest: boolean }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((count) => count + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  const older = `This was the best ${
    duration((Date.now() - askedAt) / 1000)
  } ago. A newer one is being simulated.`;
  return <p class="note age">{isBest ? "This is the best movement so far." : older}</p>;
}

/** Of the run that is best. */
function historyFigure({ items }: History): Figure {
  const objectiveOf = (epoch: History["items"][0]) => epoch.best_objective ?? Infinity;
  const { run } = items.reduce((best, epoch) => (objectiveOf(epoch) < objectiveOf(best) ? epoch : best));
  const epochs = items.filter((epoch) => epoch.run === run);
  const curve = (name: string, y: (number | null)[], line: Curve["line"]): Curve => (
    {
      type: "scatter",
      mode: epochs.length > 1 ? "lines" : "markers",
      name,
      x: epochs.map((e) => e.evaluations),
      y,
      line,
    }
  );
  const regions = epochs[0].regions.map((_, place) =>
    curve(`region ${place}`, epochs.map((epoch) => epoch.regions[place]), { width: 1.2 })
  );
  const bests = epochs.map((epoch) => epoch.best_objective);
  const values = regions.flatMap(({ y }) => y).filter((value) => typeof value === "number");
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const spansDecades = least > 0 && values.some((value) => value > 10 * least);
  return {
    title: "Progress of each region",
    data: [...regions, curve("best so far", bests, { color: INK, width: 2.5 })],
    layout: {
      height: 280,
      showlegend: regions.length <= MOST_IN_A_LEGEND,
      colorway: REGION_COLOURS,
      xaxis: { title: { text: "evaluations" } },
      yaxis: { title: { text: "objective" }, ...(spansDecades && { type: "log", tickformat: "~g" }) },
    },
  };
}

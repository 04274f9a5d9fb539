/** A player of one of several movements, and the plots in which they can be chosen. */

import { useMemo } from "preact/hooks";
import type { Choices } from "../api/types.ts";
import { ORANGE } from "../common/theme.ts";
import type { Clock } from "../viewer/clock.ts";
import { Player } from "../viewer/Player.tsx";
import type { Chosen } from "./choosing.ts";
import { type Curve, figuresOf } from "./figure.ts";
import { Plot } from "./Plot.tsx";

const RING = { size: 18, symbol: "circle-open", color: ORANGE, line: { width: 3 } };

export function ChoicePlayer({ chosen, clock, name }: { chosen: Chosen; clock: Clock; name: string }) {
  const { options, place, ghost } = chosen;
  const option = options[place];
  const listed = options.map(({ name }, value) => <option key={value} value={value}>{name}</option>);
  const layOver = (value: string) => chosen.layOver(value === "" ? undefined : Number(value));
  return (
    <>
      {options.length > 1 && (
        <div class="choices">
          <label>
            <span>Movement</span>
            <select value={place} onChange={(event) => chosen.play(Number(event.currentTarget.value))}>
              {listed}
            </select>
          </label>
          <label>
            <span>In orange over it</span>
            <select
              value={ghost ? options.indexOf(ghost) : ""}
              onChange={(e) => layOver(e.currentTarget.value)}
            >
              <option value="">Nothing</option>
              {listed}
            </select>
          </label>
        </div>
      )}
      {chosen.status && <p class="note" role="status">{chosen.status}</p>}
      <Player scenes={ghost ? [option.scene, ghost.scene] : [option.scene]} clock={clock} name={name} />
    </>
  );
}

/** The plots of a front, with a ring around the point that is played. */
export function ChoicePlots({ choices, chosen }: { choices: Choices; chosen: Chosen }) {
  const figures = useMemo(() =>
    figuresOf(choices.figures).map((figure) => {
      const [{ x, y }] = figure.data;
      const point = { x: [x[chosen.place]], y: [y[chosen.place]] };
      const ring: Curve = { type: "scatter", mode: "markers", hoverinfo: "skip", marker: RING, ...point };
      return { ...figure, data: [...figure.data, ring] };
    }), [choices, chosen.place]);
  const play = (mark: number | string) => chosen.play(Number(mark));
  return <>{figures.map((figure) => <Plot key={figure.title} figure={figure} onMark={play} />)}</>;
}

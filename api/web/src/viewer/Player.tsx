/** The viewer with the controls that move it through time. */

import { useLayoutEffect, useMemo } from "preact/hooks";
import { useChanges } from "../common/store.ts";
import { Clock } from "./clock.ts";
import { Viewport, type ViewportProps } from "./Viewport.tsx";

const SPEEDS = [0.1, 0.25, 0.5, 1];
const SLIDER_STEP = 0.001; // s
const KEY_STEPS = 100; // of the arrow keys, over the whole movement

/** A clock that stops when its component goes. */
export function useClock(): Clock {
  const clock = useMemo(() => new Clock(), []);
  useLayoutEffect(() => () => clock.pause(), []);
  return clock;
}

export function Player(props: ViewportProps & { clock: Clock }) {
  const { scenes, clock } = props;
  useLayoutEffect(() => {
    if (scenes.length) clock.span(scenes);
  }, [scenes.length, ...scenes]);
  const moves = scenes.some(({ times }) => times.length > 1);
  return (
    <Viewport {...props}>
      {moves && <Controls clock={clock} />}
      {scenes[0]?.note && <p class="note">{scenes[0].note}</p>}
    </Viewport>
  );
}

function Controls({ clock }: { clock: Clock }) {
  useChanges(clock);

  function typed(event: KeyboardEvent) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    clock.seek(clock.time + (direction * (clock.end - clock.start)) / KEY_STEPS);
  }

  return (
    <div class="controls">
      <button type="button" class="play" onClick={() => (clock.isPlaying ? clock.pause() : clock.play())}>
        {clock.isPlaying ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Time"
        min={clock.start}
        max={clock.end}
        step={SLIDER_STEP}
        value={clock.time}
        onInput={(event) => clock.seek(event.currentTarget.valueAsNumber)}
        onKeyDown={typed}
      />
      <span class="clock">{clock.time.toFixed(3)} s</span>
      <select
        aria-label="Speed"
        value={clock.speed}
        onChange={(e) => (clock.speed = Number(e.currentTarget.value))}
      >
        {SPEEDS.map((speed) => <option key={speed} value={speed}>{speed}×</option>)}
      </select>
    </div>
  );
}

/** What the page writes on top of the picture: labels, handles and the axes. */

import type { ComponentChildren } from "preact";
import type { Position } from "../api/types.ts";
import { useChanges } from "../common/store.ts";
import { drag, stepped } from "./pointing.ts";
import type { Viewer } from "./viewer.ts";

const EDGE = 14; // pixels; a handle beyond the picture waits there, where it can still be grabbed
const STEP = 0.01; // m for each press of an arrow key
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-STEP, 0],
  ArrowRight: [STEP, 0],
  ArrowUp: [0, STEP],
  ArrowDown: [0, -STEP],
};
const AXES = [["x forward", "#dc2626"], ["y up", "#16a34a"], ["z right", "#3b82f6"]];

export function Label(
  { viewer, at, children }: { viewer: Viewer; at: Position; children: ComponentChildren },
) {
  useChanges(viewer);
  const { x, y } = viewer.project(at);
  return <span class="label" style={{ left: x, top: y }}>{children}</span>;
}

interface HandleProps {
  viewer: Viewer;
  at: Position;
  name: string;
  state?: "reached" | "missed";
  onMove: (to: Position) => void;
  onDelete?: () => void;
}

/** A target that the pointer or the arrow keys can move. */
export function Handle({ viewer, at, name, state, onMove, onDelete }: HandleProps) {
  useChanges(viewer);
  const { x, y } = viewer.project(at);
  const { clientWidth, clientHeight } = viewer.surface;
  const left = Math.min(Math.max(x, EDGE), clientWidth - EDGE);
  const top = Math.min(Math.max(y, EDGE), clientHeight - EDGE);

  function pressed(event: KeyboardEvent) {
    if (event.key === "Delete") onDelete?.();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    onMove(stepped(viewer, at, ...ARROWS[event.key]));
  }

  return (
    <button
      type="button"
      class={`handle ${state ?? ""}`}
      style={{ left, top }}
      aria-label={`Target of ${name}`}
      title={`Drag the target of ${name}, or move it with the arrow keys`}
      onPointerDown={(event) => drag(viewer, event, at, onMove)}
      onKeyDown={pressed}
    />
  );
}

export function Axes({ viewer }: { viewer: Viewer }) {
  useChanges(viewer);
  const [across, up] = viewer.camera.axes();
  const lines = AXES.map(([name, colour], axis) => {
    const x = 22 * across.getComponent(axis);
    const y = -22 * up.getComponent(axis);
    const pointsAtTheEye = Math.hypot(x, y) < 6;
    return !pointsAtTheEye && (
      <g key={name} fill={colour}>
        <line x2={x} y2={y} stroke={colour} stroke-width="2" />
        <text x={1.15 * x} y={1.3 * y + 3} text-anchor={x > 6 ? "start" : x < -6 ? "end" : "middle"}>
          {name}
        </text>
      </g>
    );
  });
  return <svg class="axes" viewBox="-70 -40 150 80" aria-hidden="true">{lines}</svg>;
}

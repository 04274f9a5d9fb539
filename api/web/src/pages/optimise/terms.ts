/** The kinds of term that the form has fields for. Any other key can be written in the YAML. */

import type { ModelOutline, Scene } from "../../api/types.ts";
import type { Option } from "../../forms/fields.tsx";
import { asList, asMapping, type Mapping, type Path, valueAt } from "../../forms/paths.ts";

export interface Setting {
  key: string;
  label: string;
  control: "number" | "text" | "coordinate" | "point" | "position" | "motion" | "check" | Option[];
  unit?: string;
  placeholder?: string;
}

interface Kind {
  title: string;
  settings: Setting[];
  /** What a new one begins with. */
  start?: (model: ModelOutline | null | undefined, scene: Scene | null | undefined) => Mapping;
}

const POINT: Setting = { key: "point", label: "Point of the body", control: "point" };
const TARGET: Setting = { key: "target", label: "Target", control: "position", unit: "m" };
const FIRST_REACH = [0.25, 0.2, 0]; // m
const REDUCTIONS = ["integral", "mean", "minimum", "maximum", "final"];

/** The target starts a little before and above the point, and so in the plane of a planar model. */
function aimed(model: ModelOutline | null | undefined, scene: Scene | null | undefined): Mapping {
  const point = model?.markers.at(-1) ?? { body: model?.bodies.at(-1) };
  const at = scene?.markers.at(-1)?.placed[0] ?? scene?.bodies.at(-1)?.positions[0] ?? [0, 0, 0];
  return { point, target: at.map((metres, axis) => Number((metres + FIRST_REACH[axis]).toFixed(3))) };
}

function takenAs(usual: string): Setting {
  const others = REDUCTIONS.filter((name) => name !== usual).map((name): Option => [name, name]);
  return { key: "reduce", label: "Taken as", control: [[undefined, usual], ...others] };
}

export const KINDS: Record<string, Kind> = {
  reach: { title: "Reach a target", settings: [POINT, TARGET], start: aimed },
  strike: {
    title: "Strike a target",
    settings: [
      POINT,
      TARGET,
      { key: "radius", label: "Radius", control: "number", unit: "m", placeholder: "0.05" },
      { key: "goal", label: "Goal", control: [["time", "Earliest"], ["speed", "Fastest"]] },
    ],
    start: (model, scene) => ({ ...aimed(model, scene), goal: "time" }),
  },
  hold: {
    title: "Hold a joint",
    settings: [
      { key: "coordinate", label: "Coordinate", control: "coordinate" },
      { key: "target", label: "Target", control: "number", unit: "degrees or m" },
    ],
    start: (model) => ({ coordinate: model?.coordinates[0]?.name, target: 10 }),
  },
  track: {
    title: "Follow a recording",
    settings: [
      { key: "motion", label: "Motion", control: "motion" },
      { key: "start_as_recorded", label: "Start as recorded", control: "check" },
    ],
  },
  gait: {
    title: "Walk or run",
    settings: [
      { key: "speed", label: "Speed", control: "number", unit: "m/s" },
      { key: "max_speed", label: "Up to", control: "number", unit: "m/s" },
    ],
    start: () => ({ speed: 1.2 }),
  },
  jump: { title: "Jump high", settings: [] },
  balance: { title: "Stay up", settings: [] },
  effort: {
    title: "Spare effort",
    settings: [{ key: "power", label: "Power of activation", control: "number", placeholder: "2" }],
  },
  cost_of_transport: { title: "Spare energy for the distance", settings: [] },
  ground_force: {
    title: "Land gently",
    settings: [{ key: "above", label: "Force that is free", control: "number", unit: "body weights" }],
  },
  joint_limits: { title: "Spare the joints' stops", settings: [] },
  joint_load: {
    title: "Spare a joint's load",
    settings: [],
    start: (model) => ({ bodies: model?.bodies.slice(-1) }),
  },
  periodic: {
    title: "End as it began",
    settings: [{ key: "symmetric", label: "Mirrored", control: "check" }],
  },
  expression: {
    title: "Your own formula",
    settings: [{ key: "formula", label: "Formula", control: "text" }, takenAs("integral")],
    start: (model) => ({ formula: `abs(${model?.coordinates[0]?.name ?? "time"})` }),
  },
};

export function kindOf(term: unknown): Kind {
  const name = String(asMapping(term).kind);
  return Object.hasOwn(KINDS, name) ? KINDS[name] : { title: name, settings: [] };
}

/** The place of each list of terms: one, or those of a trade-off. */
export function objectivesIn(data: Mapping): Path[] {
  const names = Object.keys(asMapping(data.objectives));
  return names.length ? names.map((name) => ["objectives", name]) : [["objective"]];
}

/** The place of each term. */
export function termsIn(data: Mapping): Path[] {
  return objectivesIn(data).flatMap((list) =>
    asList(valueAt(data, list)).map((_, place) => [...list, place])
  );
}

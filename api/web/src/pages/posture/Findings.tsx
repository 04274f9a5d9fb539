/** What a posture means, in words and units. */

import type { Posture, Table } from "../../api/types.ts";
import { Fold } from "../../common/Fold.tsx";
import { Warnings } from "../../common/Prose.tsx";
import { capitalised, inWords, percent, whole } from "../../common/words.ts";
import { Facts, table, TextTable } from "../../result/Tables.tsx";

const UNMET: Record<string, string> = {
  floor: "stay above the floor",
  balance: "keep its balance",
  plant_feet: "keep its feet in place",
  avoid_collisions: "keep clear of itself and the obstacles",
  supports: "rest on its supports",
  stance: "find a place for its feet",
  look_at: "look at the point",
  closed_loops: "close its loops",
};

export function outcomeOf({ reached, effectors, unmet, low_back }: Posture): string {
  const missed = effectors.filter((effector) => !effector.reached);
  const misses = missed.map(({ name, error }) =>
    `the ${inWords(name)} is ${(100 * error).toFixed(1)} cm off`
  );
  const failures = unmet.map((key) => `the body cannot ${UNMET[key] ?? `obey ${key}`}`);
  if (!reached) return `Out of reach: ${[...misses, ...failures].join(", and ")}.`;
  const opening = effectors.length ? "Reached." : "The body is at rest.";
  if (!low_back) return opening;
  const side = low_back.share_of_limit > 1 ? "over" : "within";
  return `${opening} The low back bears ${whole(low_back.compression)} N, ${side} the limit of 3,400 N.`;
}

export function greatestShare({ strength }: Posture): string | undefined {
  const [greatest] = Object.entries(strength).toSorted((a, b) => b[1] - a[1]);
  return greatest && `${percent(greatest[1])}, ${inWords(greatest[0])}`;
}

export function Outcome({ posture }: { posture: Posture }) {
  const { low_back, niosh } = posture;
  const facts: [string, string | undefined | null][] = [
    ["Low back, compression", low_back && `${whole(low_back.compression)} N`],
    ["Low back, shear", low_back && `${whole(low_back.shear)} N`],
    ["Low back, moment", low_back && `${whole(low_back.moment)} N m`],
    ["Greatest share of strength", greatestShare(posture)],
    ["Recommended weight", niosh && `${niosh.recommended_weight.toFixed(1)} kg`],
    ["Lifting index", niosh && (niosh.lifting_index?.toFixed(2) ?? "none")],
  ];
  return (
    <div class="outcome">
      <Warnings texts={posture.warnings} />
      <p class={posture.reached ? "summary" : "summary error"}>{outcomeOf(posture)}</p>
      <Facts facts={facts.filter((fact): fact is [string, string] => Boolean(fact[1]))} />
    </div>
  );
}

export function Details({ posture }: { posture: Posture }) {
  return (
    <>
      {tablesOf(posture).filter(({ rows }) => rows.length).map((table) => (
        <Fold key={table.title} title={table.title}>
          <TextTable table={table} isUntitled />
        </Fold>
      ))}
    </>
  );
}

function tablesOf({ coordinates, torques, strength, near_limits, reactions, niosh }: Posture): Table[] {
  const joints = Object.entries(torques).toSorted((a, b) => Math.abs(b[1]) - Math.abs(a[1])).map((
    [name, torque],
  ) => [
    capitalised(inWords(name)) + (near_limits.includes(name) ? ", near its limit" : ""),
    coordinates[name].toFixed(2),
    torque.toFixed(1),
    name in strength ? percent(strength[name]) : "",
  ]);
  const forces = Object.entries(reactions).map(([name, { force }]) => [
    capitalised(inWords(name)),
    whole(force[1]),
    whole(Math.hypot(...force)),
  ]);
  const multipliers = Object.entries(niosh?.multipliers ?? {}).map((
    [name, m],
  ) => [capitalised(name), m.toFixed(2)]);
  return [
    table("Joints", ["Coordinate", "Value (° or m)", "Torque (N m or N)", "Share of strength"], joints),
    table("What carries the body", ["Support", "Upward force (N)", "Whole force (N)"], forces),
    table("Multipliers of the NIOSH equation", ["Multiplier", "Value"], multipliers),
  ];
}

/** How the muscles are driven, and how strong each is. */

import { useRef } from "preact/hooks";
import type { ModelOutline } from "../../api/types.ts";
import { named, NumberField, type Option, SelectField } from "../../forms/fields.tsx";
import { Adder, Item, Section } from "../../forms/parts.tsx";
import type { Draft } from "../../forms/draft.ts";
import { useForm } from "../../forms/form.ts";
import { asList, asMapping, type Mapping, type Path } from "../../forms/paths.ts";

const ENCODINGS: Option[] = [
  ["pulses", "Pulses, on or off"],
  ["spline", "A smooth curve"],
  ["linear", "Straight lines"],
  ["reflexes", "Reflexes"],
];
const CONTROLLERS = ["walking", "walking_3d", "running", "balance", "geyer_herr"];
const USUAL_SETTINGS: Record<string, Mapping> = {
  pulses: { frequency: 40, levels: 2 },
  spline: { points: 7 },
  linear: { points: 7 },
  reflexes: { controllers: ["walking"] },
};

function strengthOf(muscle: string): Path {
  return ["overrides", "muscles", muscle, "max_force", "times"];
}

/** The names under which the job changes muscles. */
export function changedMuscles(draft: Draft): string[] {
  return Object.keys(asMapping(draft.get("overrides", "muscles")));
}

/** Gives the muscle a row in the form, unless it has one. */
export function addMuscle(draft: Draft, name: string): void {
  if (!changedMuscles(draft).includes(name)) draft.set(strengthOf(name), 1);
}

export function MuscleFields({ outline }: { outline: ModelOutline | null | undefined }) {
  const { draft } = useForm();
  const kind = draft.get("encoding", "kind") ?? "pulses";
  const earlier = useRef(new Map<unknown, unknown>()); // each kind's settings, for a user who comes back to it
  const names = [
    ...new Set([...Object.values(outline?.muscle_pairs ?? {}), ...outline?.muscles ?? [], "all"]),
  ];
  const titleOf = (name: string) =>
    name === "all"
      ? "All muscles"
      : outline && !outline.muscles.includes(name)
      ? `${name}, both sides`
      : name;

  function chooseEncoding(chosen: unknown) {
    const { muscles, groups, bounds } = asMapping(draft.get("encoding"));
    const kept = chosen === "reflexes" ? {} : { muscles, groups, bounds };
    earlier.current.set(kind, draft.get("encoding"));
    draft.set(
      ["encoding"],
      earlier.current.get(chosen) ?? { kind: chosen, ...USUAL_SETTINGS[String(chosen)], ...kept },
    );
  }

  return (
    <Section title="Muscles">
      <div class="fields">
        <SelectField
          path={["encoding", "kind"]}
          label="Driven by"
          options={ENCODINGS}
          onChoose={chooseEncoding}
        />
        {kind === "reflexes" && (
          <SelectField
            path={["encoding", "controllers", 0]}
            label="Controller"
            options={named(CONTROLLERS)}
          />
        )}
        {kind === "pulses" && <NumberField path={["encoding", "frequency"]} label="Pulses a second" />}
        {kind === "pulses" && <NumberField path={["encoding", "levels"]} label="Levels" placeholder="2" />}
        {(kind === "spline" || kind === "linear") && (
          <NumberField path={["encoding", "points"]} label="Points of each signal" />
        )}
      </div>
      {changedMuscles(draft).map((name) => (
        <Item
          key={name}
          path={["overrides", "muscles", name]}
          title={titleOf(name)}
        >
          <StrengthField name={name} />
          {kind !== "reflexes" && outline && <DrivenField name={name} outline={outline} />}
        </Item>
      ))}
      <Adder
        label="Change a muscle"
        options={names.map((name) => [name, titleOf(name)])}
        onAdd={(name) => addMuscle(draft, name)}
      />
      <p class="note">Or click a muscle in the picture.</p>
    </Section>
  );
}

function StrengthField({ name }: { name: string }) {
  const { draft } = useForm();
  const force = strengthOf(name).slice(0, -1);
  const isInNewtons = draft.get(...force) !== undefined && !("times" in asMapping(draft.get(...force)));
  if (isInNewtons) return <NumberField path={force} label="Greatest force" unit="N" />;
  return (
    <NumberField
      path={strengthOf(name)}
      label="Strength"
      unit="%"
      factor={100}
      placeholder="100"
      isRequired
    />
  );
}

/** A muscle that the encoding leaves out rests. */
function DrivenField({ name, outline }: { name: string; outline: ModelOutline }) {
  const { draft } = useForm();
  const meant = outline.muscles.filter((muscle) => [muscle, outline.muscle_pairs[muscle]].includes(name));
  const driven = draft.get("encoding", "muscles")
    ? asList(draft.get("encoding", "muscles"))
    : outline.muscles;
  if (!meant.length || draft.get("encoding", "groups") || outline.actuators.length) return null;

  function change(isDriven: boolean) {
    const wanted = outline.muscles.filter((
      muscle,
    ) => (meant.includes(muscle) ? isDriven : driven.includes(muscle)));
    draft.set(["encoding", "muscles"], wanted.length === outline.muscles.length ? undefined : wanted);
  }

  return (
    <label class="check">
      <input
        type="checkbox"
        checked={driven.includes(meant[0])}
        onChange={(e) => change(e.currentTarget.checked)}
      />
      The search drives it
    </label>
  );
}

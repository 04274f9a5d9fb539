/** The fields of a posture's request: the person, the hands' targets and loads, the supports and the lift. */

import { Fold } from "../../common/Fold.tsx";
import { inWords } from "../../common/words.ts";
import {
  CheckField,
  Errors,
  named,
  NumberField,
  NumbersField,
  type Option,
  SelectField,
} from "../../forms/fields.tsx";
import { Adder, Item, Section } from "../../forms/parts.tsx";
import { useErrorsWithin, useForm } from "../../forms/form.ts";
import { ModelFields } from "../../forms/ModelFields.tsx";
import { asList, asMapping, type Mapping, type Path } from "../../forms/paths.ts";
import type { Uploads } from "../../forms/uploads.ts";
import type { Posed } from "./conversation.ts";
import { BUILD_KEYS, effectorsOf, nameOfEffector } from "./request.ts";

export const SEXES: Option[] = [[undefined, "Man"], ["female", "Woman"]];
const MEASURES = {
  discomfort: "Discomfort",
  displacement: "Joint displacement",
  effort: "Effort",
  potential_energy: "Potential energy",
  visual_displacement: "Visual displacement",
  visual_acuity: "Visual acuity",
};
const SUPPORTS: Record<string, { title: string; start: Mapping }> = {
  seat: { title: "A seat", start: { height: 0.45 } },
  hand: { title: "A hand on a table", start: { side: "left", height: 0.75 } },
  knee: { title: "A knee on the floor", start: { side: "right" } },
};

export function PostureFields({ posed, uploads }: { posed: Posed | undefined; uploads: Uploads }) {
  const { draft } = useForm();
  const isHuman = draft.get("model") === "human";
  const isSeated = asList(draft.get("supports")).some((support) => asMapping(support).kind === "seat");
  const hasBuild = BUILD_KEYS.some((key) => draft.get(key) !== undefined);
  return (
    <>
      <Effectors posed={posed} />
      <Section title="The person">
        <div class="fields">
          {(isHuman || hasBuild) && <BuildFields path={[]} />}
          <ModelFields uploads={uploads} />
        </div>
      </Section>
      <Section title="Feet and supports">
        <div class="fields">
          <CheckField
            path={["stance"]}
            values={["fixed", "auto"]}
            usual={isSeated}
            label="The feet find their place"
          />
          <CheckField
            path={["avoid_collisions"]}
            usual={asList(draft.get("obstacles")).length > 0}
            label="The body resists itself"
          />
        </div>
        {isHuman && <Supports />}
      </Section>
      {isHuman && <Lift />}
      <Measures />
    </>
  );
}

export function BuildFields({ path }: { path: Path }) {
  const { draft } = useForm();
  const sexes: Option[] = draft.get(...path, "sex") === "male" ? [["male", "Man"], SEXES[1]] : SEXES;
  return (
    <>
      <SelectField path={[...path, "sex"]} label="Sex" options={sexes} />
      <NumberField path={[...path, "percentile"]} label="Percentile" />
      <NumberField path={[...path, "stature"]} label="Or stature" unit="m" />
      <NumberField path={[...path, "mass"]} label="Mass" unit="kg" />
    </>
  );
}

function Effectors({ posed }: { posed: Posed | undefined }) {
  const { draft } = useForm();
  const markers = posed?.figure.markers ?? {};
  const palmsFirst = Object.keys(markers).toSorted((a, b) =>
    Number(b.startsWith("palm")) - Number(a.startsWith("palm"))
  );
  const add = (marker: string) =>
    draft.append(["effectors"], { marker, target: markers[marker].map((value) => Number(value.toFixed(3))) });
  return (
    <Section title="Targets and loads">
      {effectorsOf(draft.data).map((effector, place) => (
        <Item key={place} path={["effectors", place]} title={nameOfEffector(effector)}>
          <NumbersField
            isWide={false}
            path={["effectors", place, "target"]}
            label="Target"
            unit="m"
            parts={["x", "y", "z"]}
          />
          <NumberField path={["effectors", place, "load"]} label="Load" unit="kg" placeholder="0" />
        </Item>
      ))}
      <Adder
        label="Add at a marker"
        options={palmsFirst.map((name) => [name, inWords(name)])}
        onAdd={add}
      />
      <p class="note">Or drag any part of the body. Each hand has its own share of a load.</p>
    </Section>
  );
}

function Supports() {
  const { draft } = useForm();
  const supports = asList(draft.get("supports")).map(asMapping);
  return (
    <>
      {supports.map(({ kind }, place) => {
        const at = (key: string) => ["supports", place, key];
        const sides = named(kind === "knee" ? ["right", "left", "both"] : ["right", "left"]);
        return (
          <Item
            key={place}
            path={["supports", place]}
            title={SUPPORTS[String(kind)]?.title ?? String(kind)}
          >
            {kind !== "knee" && <NumberField path={at("height")} label="Height" unit="m" />}
            {kind !== "knee" && <NumberField path={at("x")} label="Forward" unit="m" placeholder="Free" />}
            {kind !== "seat" && <SelectField path={at("side")} label="Side" options={sides} />}
            {kind === "seat" && <CheckField path={at("backrest")} label="Backrest" />}
          </Item>
        );
      })}
      <Adder
        label="Add a support"
        options={Object.entries(SUPPORTS).map(([kind, { title }]) => [kind, title])}
        onAdd={(kind) => draft.append(["supports"], { kind, ...SUPPORTS[kind].start })}
      />
    </>
  );
}

function Lift() {
  const { draft } = useForm();
  const usual = { frequency: 1, hours: 1, coupling: "good", to_height: 0.9 };
  const isLifted = draft.get("lift") !== undefined;
  return (
    <Section title="Lifting">
      <label class="check">
        <input
          type="checkbox"
          checked={isLifted}
          onChange={() => draft.set(["lift"], isLifted ? undefined : usual)}
        />
        Assess it with the NIOSH equation
      </label>
      {isLifted && (
        <div class="fields">
          <NumberField path={["lift", "frequency"]} label="Lifts a minute" />
          <NumberField path={["lift", "hours"]} label="Hours of lifting" />
          <SelectField
            path={["lift", "coupling"]}
            label="Grip"
            options={named(["good", "fair", "poor"])}
          />
          <NumberField path={["lift", "to_height"]} label="Lifted to" unit="m" />
        </div>
      )}
    </Section>
  );
}

function Measures() {
  const { draft } = useForm();
  const weights = asMapping(draft.get("measures") ?? { discomfort: 1 });
  const errors = useErrorsWithin(["measures"]);
  const ofTheGaze = useErrorsWithin(["look_at"]);
  const hasErrors = errors.length + ofTheGaze.length > 0;
  return (
    <Fold title="What is minimised, and the gaze" open={hasErrors}>
      <div class="fields" data-path="measures" data-label="What is minimised">
        {Object.entries(MEASURES).map(([key, title]) => (
          <label class="check" key={key}>
            <input
              type="checkbox"
              checked={Boolean(weights[key])}
              onChange={(event) =>
                draft.set(["measures"], { ...weights, [key]: Number(event.currentTarget.checked) })}
            />
            {title}
          </label>
        ))}
      </div>
      <Errors errors={errors} />
      <div class="fields">
        <NumbersField path={["look_at"]} label="Look at" unit="m" parts={["x", "y", "z"]} />
      </div>
    </Fold>
  );
}

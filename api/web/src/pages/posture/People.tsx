/** The same task for several people, side by side. */

import { post } from "../../api/client.ts";
import { useAnswer } from "../../api/loading.ts";
import type { DrawnPopulation } from "../../api/types.ts";
import { Failure, Warnings } from "../../common/Prose.tsx";
import { useChanges } from "../../common/store.ts";
import { percent, whole } from "../../common/words.ts";
import type { Draft } from "../../forms/draft.ts";
import { Item, Section } from "../../forms/parts.tsx";
import { useForm } from "../../forms/form.ts";
import { asList } from "../../forms/paths.ts";
import { table, TextTable } from "../../result/Tables.tsx";
import { Label } from "../../viewer/Overlays.tsx";
import type { Viewer } from "../../viewer/viewer.ts";
import { Viewport } from "../../viewer/Viewport.tsx";
import { greatestShare } from "./Findings.tsx";
import { effectorsOf, isOnAFoot } from "./request.ts";
import { BuildFields } from "./PostureFields.tsx";

const USUAL_PEOPLE = [
  { sex: "female", percentile: 5 },
  { sex: "female", percentile: 50 },
  { sex: "male", percentile: 50 },
  { sex: "male", percentile: 95 },
];
const PAUSE = 0.7; // s after the last change, since a population takes a while
const UNDER_THE_FEET = -0.12; // m

type Person = DrawnPopulation["people"][0];

export function PeopleFields() {
  const { draft } = useForm();
  const people = asList(draft.get("people"));
  const remove = (place: number) => draft.set(people.length > 1 ? ["people", place] : ["people"], undefined);
  return (
    <Section title="People side by side">
      {people.map((_, place) => (
        <Item
          key={place}
          path={["people", place]}
          title={`Person ${place + 1}`}
          onRemove={() => remove(place)}
        >
          <BuildFields path={["people", place]} />
        </Item>
      ))}
      <button
        type="button"
        onClick={() =>
          (people.length ? [USUAL_PEOPLE[1]] : USUAL_PEOPLE).forEach((person) =>
            draft.append(["people"], person)
          )}
      >
        {people.length ? "Add a person" : "Compare small and tall people"}
      </button>
    </Section>
  );
}

export function People({ draft }: { draft: Draft }) {
  const request = { effectors: [], ...draft.data };
  const ask = (signal: AbortSignal) =>
    post<DrawnPopulation>("v1/postures/people?scenes=true", request, signal);
  const { value, error, isCurrent } = useAnswer(JSON.stringify(request), ask, PAUSE);
  const people = value?.people ?? [];
  return (
    <section
      class={isCurrent ? "people" : "people stale"}
      aria-label="People side by side"
      aria-busy={!isCurrent}
    >
      <h2>People side by side</h2>
      {!isCurrent && <p class="note" role="status">Posing each person…</p>}
      {effectorsOf(draft.data).some(isOnAFoot) && (
        <p class="warning">
          A foot has a target at a height that suits only the person above, so others will miss it. Remove
          that target to compare them.
        </p>
      )}
      {isCurrent && <Failure error={error} />}
      {isCurrent && value && <Reach population={value} />}
      {value && (
        <Viewport
          scenes={value.scenes}
          layout="beside"
          viewpoint="Side"
          name="People"
          subject={value}
          alsoFitted={[[0, 2 * UNDER_THE_FEET, 0]]}
          overlay={(viewer) => <Names viewer={viewer} people={people} />}
        />
      )}
      {isCurrent && value && <TextTable table={tableOf(people)} isUntitled />}
    </section>
  );
}

function Names({ viewer, people }: { viewer: Viewer; people: Person[] }) {
  useChanges(viewer);
  const labels = viewer.actors.slice(0, people.length).map(({ group, scene }, place) => {
    const [[pelvis]] = scene.bodies[0].positions;
    const { sex, stature } = people[place];
    return (
      <Label key={place} viewer={viewer} at={[group.position.x + pelvis, UNDER_THE_FEET, 0]}>
        {`${sex === "female" ? "Woman" : "Man"}\n${stature.toFixed(2)} m`}
      </Label>
    );
  });
  return <>{labels}</>;
}

function Reach({ population: { people, shares } }: { population: DrawnPopulation }) {
  const reaching = people.filter(({ posture }) => posture.reached);
  const doubts = reaching.flatMap((person) =>
    person.posture.warnings.map((text) => `${nameOf(person)}: ${text}`)
  );
  return (
    <>
      <Warnings texts={doubts} />
      <p class="summary">
        {reaching.length} of these {people.length} people reach it, and so do {percent(shares.female)}{" "}
        of women and {percent(shares.male)} of men.
      </p>
    </>
  );
}

function nameOf({ sex, percentile, stature }: Person): string {
  const who = sex === "female" ? "Woman" : "Man";
  return `${who}${percentile === null ? "" : ` P${percentile}`}, ${stature.toFixed(2)} m`;
}

/** The loads of someone who does not reach would be those of another task. */
function tableOf(people: Person[]) {
  const rows = people.map((person) => {
    const { reached, low_back, niosh } = person.posture;
    const loads = [
      whole(low_back!.compression),
      niosh?.lifting_index?.toFixed(2) ?? "",
      greatestShare(person.posture) ?? "",
    ];
    return [nameOf(person), reached ? "yes" : "no", ...loads.map((text) => (reached ? text : ""))];
  });
  return table(
    "People",
    ["Person", "Reached", "Low back (N)", "Lifting index", "Greatest share of strength"],
    rows,
  );
}

/** Setting up a search: from an example or a model of one's own, to its submission. */

import { useState } from "preact/hooks";
import { useRoute } from "../../api/loading.ts";
import type { Examples, ModelOutline } from "../../api/types.ts";
import { Fold } from "../../common/Fold.tsx";
import { Prose } from "../../common/Prose.tsx";
import { newDraft } from "../../forms/draft.ts";
import { Editor } from "../../forms/Editor.tsx";
import { CheckField, named, NumberField, SelectField, TextField } from "../../forms/fields.tsx";
import { Section } from "../../forms/parts.tsx";
import { LABELS } from "../../forms/flags.ts";
import { useErrorsWithin, useForm } from "../../forms/form.ts";
import { useJobForm } from "../../forms/job_form.ts";
import { ModelFields } from "../../forms/ModelFields.tsx";
import type { Mapping, Path } from "../../forms/paths.ts";
import { StopFields } from "../../forms/StopFields.tsx";
import { missingWarmStart, WarmStartField } from "../../forms/WarmStartField.tsx";
import { yamlOf } from "../../forms/yaml_text.ts";
import { go } from "../address.ts";
import { Drafts, Gallery } from "../Gallery.tsx";
import { Awaited, Heading } from "../Heading.tsx";
import { type FormProps, Started } from "../Started.tsx";
import { studyOf } from "../StudyPage.tsx";
import { MuscleFields } from "./MuscleFields.tsx";
import { ObjectiveFields } from "./ObjectiveFields.tsx";
import { StartPicture } from "./StartPicture.tsx";

const REMEDIES = { drop: "drop", soft_limits: "soft_limits" };

export function searchWith(model: string | undefined): Mapping {
  return {
    name: "My search",
    model,
    duration: 1,
    encoding: { kind: "spline", points: 7 },
    stop: { evaluations: 50_000 },
  };
}

export function OptimisePage({ address }: { address: string }) {
  if (!address.includes("/")) return <Examples />;
  return (
    <Started address={address} examples="items" blank={yamlOf(searchWith(undefined))} form={SearchForm} />
  );
}

function Examples() {
  const { value, error } = useRoute<Examples>("v1/examples");
  return (
    <>
      <Heading title="Optimise a movement" about="Say what a body should do, and a search finds how.">
        <a class="button primary" href="#/optimise/own">Bring your own model</a>
      </Heading>
      <Drafts page="optimise" />
      <h2>Start from an example</h2>
      {value ? <Gallery page="optimise" examples={value.items} /> : <Awaited error={error} />}
    </>
  );
}

function SearchForm({ draft, note }: FormProps) {
  const [picking, setPicking] = useState<Path>();
  const own = missingWarmStart(draft.data, ["warm_start"]);
  const isBlank = draft.get("model") === undefined;
  const { preview, errors, uploads, isBusy, submit } = useJobForm(draft, { places: REMEDIES, own, isBlank });
  const outline = preview?.model;
  const footer = (
    <>
      <button type="submit" class="primary" aria-busy={isBusy}>Start the search</button>
      <button type="button" onClick={() => go(newDraft("study", studyOf(draft.data)))}>
        Make a study of it
      </button>
    </>
  );
  return (
    <>
      <Heading title="Set up a search" about={note && <Prose text={note} />} />
      <div class="beside">
        <StartPicture draft={draft} preview={preview} picking={picking} setPicking={setPicking} />
        <Editor
          draft={draft}
          errors={errors}
          name={String(draft.get("name") ?? "job")}
          onSubmit={submit}
          footer={footer}
        >
          <div class="fields">
            <TextField isWide path={["name"]} label="Name" />
            <ModelFields uploads={uploads} outline={outline} hasMuscles />
            <NumberField path={["duration"]} label="Duration" unit="s" />
            <CheckField path={["soft_limits"]} label={LABELS.soft_limits} />
          </div>
          <ObjectiveFields
            outline={outline}
            scene={preview?.scene}
            uploads={uploads}
            picking={picking}
            setPicking={setPicking}
          />
          <MuscleFields outline={outline} />
          <SearchFields />
          <PoseFields outline={outline} />
        </Editor>
      </div>
    </>
  );
}

function SearchFields() {
  const { draft } = useForm();
  const listsRegions = Array.isArray(draft.get("regions"));
  return (
    <Section title="The search">
      <p class="note">It stops at the first of these that is met, or else after 200,000 evaluations.</p>
      <StopFields />
      <div class="fields">
        {!listsRegions && <NumberField path={["regions"]} label="Regions" />}
        <NumberField path={["runs"]} label="Runs" placeholder="1" />
        <NumberField path={["seed"]} label="Seed" placeholder="1" />
        <SelectField
          path={["accuracy"]}
          label="Accuracy"
          options={[[undefined, "standard"], ...named(["fast", "fine"])]}
        />
        <WarmStartField path={["warm_start"]} />
      </div>
    </Section>
  );
}

function PoseFields({ outline }: { outline: ModelOutline | null | undefined }) {
  const errors = useErrorsWithin(["initial"]);
  return (
    <Fold title="Starting pose" open={errors.length > 0}>
      <div class="fields">
        {outline?.coordinates.map(({ name, unit, default: usual }) => (
          <NumberField
            key={name}
            path={["initial", name]}
            label={name}
            unit={unit}
            placeholder={String(usual)}
          />
        ))}
      </div>
    </Fold>
  );
}

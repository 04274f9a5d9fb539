/** From a subject's files to a gait report, or to a fit of the markers alone. */

import type { FieldError } from "../../api/types.ts";
import { Warnings } from "../../common/Prose.tsx";
import type { Draft } from "../../forms/draft.ts";
import { Editor } from "../../forms/Editor.tsx";
import { CheckField, NumberField, type Option, SelectField, TextField } from "../../forms/fields.tsx";
import { Section } from "../../forms/parts.tsx";
import { LABELS } from "../../forms/flags.ts";
import { useJobForm } from "../../forms/job_form.ts";
import { ModelFields, UploadField } from "../../forms/ModelFields.tsx";
import type { Uploads } from "../../forms/uploads.ts";
import { Viewport } from "../../viewer/Viewport.tsx";
import { Heading } from "../Heading.tsx";
import { type FormProps, Started } from "../Started.tsx";
import { Tabs } from "../Tabs.tsx";
import { FileFields } from "./FileFields.tsx";
import { MatchFields } from "./MatchFields.tsx";
import { isLab, trialsKey, trialsOf } from "./trials.ts";

const BLANKS = {
  lab: "kind: lab\nname: Gait analysis\nmarkers: plug-in-gait\n",
  ik: "kind: ik\nname: Inverse kinematics\n",
};
const READING = { up: "up", units: "units", lowpass: "lowpass", drop: "drop" };
const REMEDIES = {
  lab: { ...READING, subject: "subject.name", labels: "labels" },
  ik: { ...READING, subject: "subject", allow_few_markers: "allow_few_markers" },
};
const MARKER_SETS: Option[] = [
  ["plug-in-gait", "Plug-in-Gait"],
  ["plug-in-gait-lower", "Plug-in-Gait, lower body"],
  [undefined, "The model's own markers"],
];
const METHODS: Option[] = [
  [undefined, "Levenberg–Marquardt"],
  ["quasi-newton", "Quasi-Newton"],
  ["annealing", "Simulated annealing"],
  ["6dof", "Free segments"],
];

export function LabPage({ address }: { address: string }) {
  return (
    <Started address={address} blank={address.startsWith("ik") ? BLANKS.ik : BLANKS.lab} form={LabForm} />
  );
}

function LabForm({ draft }: FormProps) {
  const lab = isLab(draft);
  const own: FieldError[] = [];
  if (!trialsOf(draft).length) {
    own.push({ field: trialsKey(draft), message: "Add at least one moving trial." });
  }
  if (!draft.get("model")) own.push({ field: "model", message: "Choose a model, or upload one." });
  const places = lab ? REMEDIES.lab : REMEDIES.ik;
  const { preview, errors, uploads, isBusy, submit } = useJobForm(draft, {
    places,
    own,
    isBlank: own.length > 0,
  });
  const name = String(draft.get("name") ?? "Gait analysis");
  const matching = preview?.recording;
  const footer = (
    <button type="submit" class="primary" aria-busy={isBusy}>{lab ? "Analyse" : "Fit the markers"}</button>
  );
  return (
    <>
      <Heading
        title="Gait lab"
        about={lab
          ? "Scales a model to the subject, and finds angles, moments, muscle forces and joint loads."
          : "Finds the joint angles of a model that already has the subject's size and markers."}
      />
      <Tabs current={lab ? "lab" : "ik"} tabs={{ lab: "Whole analysis", ik: "Fit markers only" }} />
      <div class="beside">
        <section class="movement" aria-label="The model and the recording">
          <Viewport
            scenes={preview?.scene ? [preview.scene] : []}
            name={name}
            subject={`${preview?.model?.name} ${matching?.file} ${matching?.up} ${matching?.unit}`}
            overlay={() =>
              !preview?.scene && <p class="placeholder">The model and the markers will be shown here.</p>}
          />
          {matching && (
            <p class="note">The markers of {matching.file} should stand upright, as tall as the model.</p>
          )}
          <Warnings texts={preview?.warnings ?? []} />
        </section>
        <Editor draft={draft} errors={errors} name={name} onSubmit={submit} footer={footer}>
          <div class="fields">
            <TextField isWide path={["name"]} label="Name" />
          </div>
          <FileFields uploads={uploads} />
          <Section title="The body">
            <div class="fields">
              <ModelFields uploads={uploads} outline={preview?.model} />
              {lab && (
                <UploadField
                  path={["markers"]}
                  label="Marker set"
                  uploads={uploads}
                  kinds={["marker set"]}
                  accept=".xml"
                  options={MARKER_SETS}
                />
              )}
              {lab && (
                <NumberField
                  path={["subject", "mass"]}
                  label="Mass"
                  unit="kg"
                  placeholder={draft.get("scaling")
                    ? "As in the setup"
                    : String(matching?.mass ?? "From the plates")}
                />
              )}
            </div>
          </Section>
          <MatchFields matching={matching} />
          <FitFields draft={draft} uploads={uploads} />
        </Editor>
      </div>
    </>
  );
}

function FitFields({ draft, uploads }: { draft: Draft; uploads: Uploads }) {
  const lab = isLab(draft);
  const fileField = (key: string, label: string, kind: string, none: string) => (
    <UploadField
      path={[key]}
      label={label}
      uploads={uploads}
      kinds={[kind]}
      accept=".xml,.yaml,.json"
      options={[[undefined, none]]}
    />
  );
  return (
    <Section title="The fit">
      <div class="fields">
        <NumberField path={["lowpass"]} label={LABELS.lowpass} unit="Hz" placeholder={lab ? "6" : "None"} />
        {lab && <CheckField path={["muscles"]} label="Estimate muscle forces" usual />}
        {!lab && <SelectField isWide path={["method"]} label="Method" options={METHODS} />}
        {!lab && <CheckField path={["correct_skin"]} label="Correct for skin movement" />}
        {fileField("weights", "Weights", "weights", "All markers alike")}
        {lab && fileField("scaling", "Scale setup", "scale setup", "Fit the sizes to the markers")}
      </div>
    </Section>
  );
}

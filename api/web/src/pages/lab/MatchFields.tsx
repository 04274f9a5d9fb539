/** How the recordings are read: their axis, their unit, and which label is which marker. */

import type { Matching } from "../../api/types.ts";
import { Fold } from "../../common/Fold.tsx";
import { CheckField, Errors, named, type Option, SelectField, TextField } from "../../forms/fields.tsx";
import { Section } from "../../forms/parts.tsx";
import { LABELS } from "../../forms/flags.ts";
import { useForm } from "../../forms/form.ts";
import { isLab } from "./trials.ts";

const AXES = named(["x", "y", "z", "-x", "-y", "-z"]);
const UNITS = named(["mm", "cm", "dm", "m", "in"]);

export function MatchFields({ matching }: { matching: Matching | null | undefined }) {
  const { draft } = useForm();
  const lab = isLab(draft);
  const seemsToLie = matching?.likely_up && !matching.up.endsWith(matching.likely_up);
  const lying = seemsToLie && (
    <span class="error">
      The markers spread furthest along {matching.likely_up}, so that is probably up, and not {matching.up}.
    </span>
  );
  return (
    <Section title="How they are read">
      <div class="fields">
        <SelectField
          path={["up"]}
          label={LABELS.up}
          hint={lying}
          options={[[undefined, lab ? "By the plates, or y" : "y, as usual"], ...AXES]}
        />
        <SelectField
          path={["units"]}
          label={LABELS.units}
          hint={matching &&
            `In ${matching.unit}, the markers span ${matching.height.toFixed(2)} m of height.`}
          options={[[undefined, "As the file says"], ...UNITS]}
        />
        <TextField
          path={lab ? ["subject", "name"] : ["subject"]}
          label={LABELS.subject}
          hint="If a file holds several people."
        />
        {!lab && <CheckField isWide path={["allow_few_markers"]} label={LABELS.allow_few_markers} />}
      </div>
      {matching && <Labels matching={matching} />}
    </Section>
  );
}

function Labels({ matching: { file, labels, markers } }: { matching: Matching }) {
  const { draft, errors } = useForm();
  const matched = markers.filter(({ label }) => label !== null);
  const spare = labels.filter((each) => !matched.some(({ label }) => label === each));
  const lacking = markers.filter(({ label, is_needed }) => label === null && is_needed);
  // A marker stays in the list once it has been given a label, so that this can be undone.
  const open = markers.filter(({ name, label }) => label === null || draft.get("labels", name) !== undefined);
  const count = `${matched.length} of ${markers.length} markers are found in ${file}.`;
  const options = (
    own: string | null,
  ): Option[] => [[undefined, "Not recorded"], ...named(own ? [own, ...spare] : spare)];
  return (
    <div data-path="labels" data-label={LABELS.labels}>
      <p>{count} {lacking.length > 0 && `It lacks ${lacking.map(({ name }) => name).join(", ")}.`}</p>
      <Errors errors={errors.filter(({ field }) => field === "labels")} />
      {isLab(draft) && open.length > 0 && (
        <Fold title={LABELS.labels} open={lacking.length > 0 && spare.length > 0}>
          <div class="fields">
            {open.map(({ name, label }) => (
              <SelectField key={name} path={["labels", name]} label={name} options={options(label)} />
            ))}
          </div>
        </Fold>
      )}
    </div>
  );
}

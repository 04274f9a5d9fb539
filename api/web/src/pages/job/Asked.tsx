/** What a job asked: in a few words, and as its file. */

import { useRoute } from "../../api/loading.ts";
import type { JobDetails, Page, Upload } from "../../api/types.ts";
import { save } from "../../common/saving.ts";
import { asMapping, type Mapping, valueAt } from "../../forms/paths.ts";
import { yamlOf } from "../../forms/yaml_text.ts";
import { kindOf, termsIn } from "../optimise/terms.ts";

const LONGEST_SHOWN = 20_000; // characters; a model that is written out fills hundreds of pages

export function askedInWords({ kind, job, asked }: JobDetails): string {
  const model = asMapping(job.model).name;
  if (kind === "search") {
    const terms = termsIn(job).map((path) => kindOf(valueAt(job, path)).title.toLowerCase());
    return `${model}, ${job.duration} s: ${[...new Set(terms)].join(", ")}`;
  }
  if (kind === "study") return `A study of “${asMapping(job.job).name ?? "a search"}”`;
  const filter = job.lowpass ? `filtered at ${job.lowpass} Hz` : "no filter";
  return [model, `${job.up} is up`, filter, weightsInWords(asMapping(job.weights), asked)].join(", ");
}

function weightsInWords({ markers, segments }: Mapping, asked: Mapping | null): string {
  const weighted = Object.keys({ ...asMapping(markers), ...asMapping(segments) }).length;
  return weighted || asked?.weights ? `${weighted} weights of its own` : "all markers weigh alike";
}

export function Asked({ details }: { details: JobDetails }) {
  const { value } = useRoute<Page<Upload>>("v1/files?limit=500");
  const text = yamlOf({ ...(details.asked ?? details.job), stop: details.job.stop });
  const uploads = (value?.items ?? []).filter(({ id }) => text.includes(id));
  return (
    <>
      <pre tabIndex={0}>{text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}\n…` : text}</pre>
      {uploads.map(({ id, name }) => (
        <p class="note" key={id}>
          <code>{id}</code> is {name}
        </p>
      ))}
      <button type="button" onClick={() => save(new Blob([text]), `${details.name}.yaml`)}>
        Save the job file
      </button>
    </>
  );
}

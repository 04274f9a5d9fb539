/** What a job has found, with its files. */

import { useState } from "preact/hooks";
import { call, download } from "../../api/client.ts";
import { useAction, useFollowed } from "../../api/loading.ts";
import type { Choice, JobDetails, Progress, View } from "../../api/types.ts";
import { Failure } from "../../common/Prose.tsx";
import { withoutExtension } from "../../common/saving.ts";
import { Result } from "../../result/Result.tsx";
import { isActive } from "./JobActions.tsx";

const REST = 2; // s between two views of a job that is still filling in

interface Props {
  details: JobDetails;
  progress: Progress;
}

export function Findings({ details, progress }: Props) {
  const [trial, setTrial] = useState(0);
  const { parts } = details;
  return (
    <>
      {parts.length > 1 && (
        <label class="trial">
          Trial{" "}
          <select value={trial} onChange={(event) => setTrial(Number(event.currentTarget.value))}>
            {parts.map((name, place) => (
              <option key={place} value={place}>
                {place + 1}. {name}
                {progress.trials[place] ? "" : " (not solved)"}
              </option>
            ))}
          </select>
        </label>
      )}
      <Part key={trial} details={details} progress={progress} trial={trial} />
    </>
  );
}

/** What has to change for a part's view to change. It is undefined while there is nothing to show. */
function versionOf(
  { kind, state, trials, evaluations, best_objective }: Progress,
  trial: number,
): string | undefined {
  if (kind === "search") return best_objective === null ? undefined : `${state} ${evaluations}`;
  if (kind === "ik") return trials[trial] ? "solved" : undefined;
  const isReady = kind !== "lab" || trials[0];
  return isReady ? `${isActive({ state })} ${trials.filter(Boolean).length}` : undefined;
}

function Part({ details, progress, trial }: Props & { trial: number }) {
  const route = `v1/jobs/${details.id}`;
  const version = versionOf(progress, trial);
  const { value: view, error } = useFollowed<View>(`${route}/view?trial=${trial}`, version, REST);
  const saving = useAction();

  async function fetchRow(job: string): Promise<Choice> {
    const { title, scene, facts } = await call<View>(`v1/jobs/${job}/live`);
    return { name: title, scene: scene!, facts, job };
  }

  if (!view) {
    const nothing = isActive(progress) ? "This has no result yet." : "This has no result.";
    return error
      ? <Failure error={error} />
      : <p class="empty" role="status">{version ? "Drawing the result…" : nothing}</p>;
  }
  const ofTrial = details.parts.length > 1 ? withoutExtension(details.parts[trial]) : "";
  const file = (name: string, at: string) => (
    <button
      type="button"
      key={name}
      onClick={() => saving.run(() => download(`${route}/${at}?trial=${trial}`, details.name, ofTrial, name))}
    >
      {name}
    </button>
  );
  return (
    <>
      <Failure error={error} />
      <Result view={view} fetchRow={fetchRow} />
      <div class="files buttons" role="group" aria-label="Files" aria-busy={saving.isBusy}>
        <button
          type="button"
          class="primary"
          onClick={() => saving.run(() => download(`${route}/archive.zip`, `${details.name}.zip`))}
        >
          Download all
        </button>
        {file("result.json", "result")}
        {view.files.map((name) => file(name, `files/${name}`))}
      </div>
      <Failure error={saving.error} />
    </>
  );
}

import type { Progress } from "../../api/types.ts";
import { Prose } from "../../common/Prose.tsx";
import { duration, shown, whole } from "../../common/words.ts";
import { isActive, State } from "./JobActions.tsx";

const PARTS: Record<string, string> = { study: "rows", ik: "trials", lab: "trials" };

/** A lab job's first part is the scaling of its model, and no trial. */
export function partsDone({ kind, trials }: Progress): boolean[] {
  return kind === "lab" ? trials.slice(1) : trials;
}

export function ProgressLine({ progress }: { progress: Progress }) {
  const { seconds, seconds_left, error } = progress;
  const parts = partsDone(progress);
  const byTime = seconds_left === null ? undefined : seconds / (seconds + seconds_left || 1);
  const share = parts.length ? parts.filter(Boolean).length / parts.length : byTime;
  return (
    <div class="progress">
      <State state={progress.state} />
      {isActive(progress) && (
        <progress aria-label="Progress" {...(share === undefined ? {} : { value: share })} />
      )}
      <span>{inWords(progress).join(" · ")}</span>
      {error && (
        <p class="failure">
          <Prose text={error} />
        </p>
      )}
    </div>
  );
}

function inWords(progress: Progress): string[] {
  const { kind, evaluations, best_objective, rate, seconds, seconds_left, runs } = progress;
  const parts = partsDone(progress);
  const words = [];
  if (parts.length) {
    words.push(
      `${whole(parts.filter(Boolean).length)} of ${whole(parts.length)} ${PARTS[kind] ?? "parts"} done`,
    );
  }
  if (evaluations) words.push(`${whole(evaluations)} evaluations`);
  if (!isActive(progress)) return [...words, seconds < 10 ? `${seconds.toFixed(1)} s` : duration(seconds)];

  if (best_objective !== null) words.push(`best so far ${shown(best_objective)}`);
  if (rate) words.push(`${whole(rate)} a second`);
  if (progress.compiling) words.push("compiling the model");
  if (progress.waiting_for) words.push(`waiting for ${progress.waiting_for}`);
  const isVerifying = runs.length > 0 && runs.every(({ stopped_by }) => stopped_by);
  if (isVerifying) words.push("verifying the answer");
  else if (seconds_left !== null) words.push(`about ${duration(seconds_left)} left`);
  return words;
}

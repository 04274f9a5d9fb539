import { useState } from "preact/hooks";
import { useAction } from "../../api/loading.ts";
import type { Summary } from "../../api/types.ts";
import { Failure } from "../../common/Prose.tsx";
import { shown, when } from "../../common/words.ts";
import { go } from "../address.ts";
import { Awaited } from "../Heading.tsx";
import { JobActions, State } from "../job/JobActions.tsx";
import { useListing } from "./listing.tsx";

const POLL_SECONDS = 1.5;
const KINDS: Record<string, string> = {
  search: "Search",
  study: "Study",
  lab: "Gait analysis",
  ik: "Marker fit",
};

export function Jobs() {
  const { items, error, refresh, search, searchField, pager } = useListing<Summary>("v1/jobs", POLL_SECONDS);
  const [ticked, setTicked] = useState<string[]>([]);
  const action = useAction();
  const untick = (id: string) => setTicked((before) => before.filter((other) => other !== id));
  // The last two count, so a job that has gone since it was ticked is never in the way.
  const tick = (id: string) => setTicked([...ticked, id].slice(-2));

  function deleted(id: string) {
    untick(id);
    refresh();
  }

  return (
    <>
      <div class="buttons tools">
        {searchField}
        <button type="button" disabled={ticked.length < 2} onClick={() => go(`compare/${ticked.join("/")}`)}>
          {ticked.length < 2 ? "Tick two to compare" : "Compare"}
        </button>
      </div>
      <Failure error={action.error} />
      {!items && <Awaited error={error} />}
      {items?.length === 0 && (search ? <p class="empty">No job has those words.</p> : <Welcome />)}
      <ul class="rows">
        {items?.map((job) => (
          <li key={job.id}>
            <input
              type="checkbox"
              aria-label={`Compare ${job.name}`}
              checked={ticked.includes(job.id)}
              onChange={(event) => (event.currentTarget.checked ? tick(job.id) : untick(job.id))}
            />
            <div class="name">
              <a href={`#/job/${job.id}`}>{job.name}</a>
              <p class="note">
                {[KINDS[job.kind] ?? job.kind, when(job.created), job.owner, job.shared && "shared"].filter(
                  Boolean,
                ).join(" · ")}
              </p>
            </div>
            <div class="standing">
              <State state={job.state} /> <Objective job={job} />
            </div>
            <div class="buttons">
              <JobActions job={job} action={action} onChanged={refresh} onDeleted={() => deleted(job.id)} />
            </div>
          </li>
        ))}
      </ul>
      {pager}
    </>
  );
}

/** The search's own score can be far better than the truth, so a finished job shows its replay's. */
function Objective({ job: { outcome, verified_objective, best_objective, waiting_for } }: { job: Summary }) {
  if (waiting_for) return <span class="note">waiting for {waiting_for}</span>;
  if (!outcome) {
    return best_objective === null ? null : (
      <span>
        {shown(best_objective)} <span class="note">not verified</span>
      </span>
    );
  }
  if (verified_objective === null) return <span class="error">diverged</span>;
  return (
    <span>
      {shown(verified_objective)} <span class="note">verified</span>{" "}
      {outcome === "fell" && <span class="error">fell</span>}
    </span>
  );
}

function Welcome() {
  return (
    <p class="empty">
      No jobs yet. <a href="#/optimise">Optimise a movement</a>, <a href="#/lab">analyse a measured walk</a>
      {" "}
      or <a href="#/posture">pose a body</a>.
    </p>
  );
}

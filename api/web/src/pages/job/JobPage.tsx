/** One job of any kind, while it runs and when it has ended. */

import { useState } from "preact/hooks";
import { useAction, useRoute } from "../../api/loading.ts";
import type { JobDetails, Progress } from "../../api/types.ts";
import { Fold } from "../../common/Fold.tsx";
import { Failure, Warnings } from "../../common/Prose.tsx";
import { when } from "../../common/words.ts";
import { mayChange, useAccount } from "../account.ts";
import { go } from "../address.ts";
import { Awaited, Heading } from "../Heading.tsx";
import { Asked, askedInWords } from "./Asked.tsx";
import { Extension } from "./Extension.tsx";
import { Findings } from "./Findings.tsx";
import { isActive, JobActions } from "./JobActions.tsx";
import { LiveSearch } from "./LiveSearch.tsx";
import { ProgressLine } from "./ProgressLine.tsx";

const POLL_SECONDS = 0.7;

export function JobPage({ address }: { address: string }) {
  const id = encodeURIComponent(address.split("/")[1]);
  const stored = useRoute<JobDetails>(`v1/jobs/${id}`);
  const polled = useRoute<Progress>(`v1/jobs/${id}/progress`, POLL_SECONDS, isActive);
  const [isExtending, setExtending] = useState(false);
  const action = useAction();
  const account = useAccount();
  const details = stored.value;
  const progress = polled.value;
  if (!details || !progress) return <Awaited error={stored.error ?? polled.error} />;

  function refresh() {
    setExtending(false);
    stored.refresh();
    polled.refresh();
  }

  const isLive = details.kind === "search" && isActive(progress);
  const canExtend = details.kind === "search" && progress.state === "finished" && mayChange(account, details);
  const about = (
    <>
      {askedInWords(details)} · {when(details.created)}
      {details.owner && ` · by ${details.owner}`}
      {details.parent && (
        <>
          · a row of <a href={`#/job/${details.parent}`}>its study</a>
        </>
      )}
    </>
  );
  return (
    <>
      <Heading title={details.name} about={about}>
        {canExtend && (
          <button
            type="button"
            aria-expanded={isExtending}
            onClick={() => setExtending(!isExtending)}
          >
            Extend
          </button>
        )}
        <JobActions
          job={{ ...details, state: progress.state }}
          action={action}
          onChanged={refresh}
          onDeleted={() => go("jobs")}
        />
      </Heading>
      <Failure error={action.error} />
      {isExtending && <Extension details={details} onResumed={refresh} />}
      <ProgressLine progress={progress} />
      {isLive && <Warnings texts={progress.warnings} />}
      {isLive ? <LiveSearch progress={progress} /> : <Findings details={details} progress={progress} />}
      <Fold title="What was asked">
        <Asked details={details} />
      </Fold>
    </>
  );
}

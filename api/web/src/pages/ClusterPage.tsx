/** Who is computing what. */

import { trouble } from "../api/client.ts";
import { useRoute } from "../api/loading.ts";
import type { Cluster } from "../api/types.ts";
import { useStore } from "../common/store.ts";
import { duration, whole } from "../common/words.ts";
import { Facts } from "../result/Tables.tsx";
import { Awaited, Heading } from "./Heading.tsx";

const POLL_SECONDS = 1;

export function ClusterPage() {
  const { value, error } = useRoute<Cluster>("v1/cluster", POLL_SECONDS);
  const whyCutOff = useStore(trouble);
  return (
    <>
      <Heading title="Cluster" about={value && `Maegeri ${value.engine}`} />
      {whyCutOff
        ? <p class="empty">Nothing is known of the workers meanwhile.</p>
        : value
        ? <Processes cluster={value} />
        : <Awaited error={error} />}
    </>
  );
}

function Processes({ cluster }: { cluster: Cluster }) {
  const { processes, jobs, engine } = cluster;
  const workers = processes.filter(({ role }) => role === "worker");
  const facts: [string, string][] = [
    ["Workers", whole(workers.length)],
    ["Jobs running", whole(jobs.running)],
    ["Jobs queued", whole(jobs.queued)],
    ["Slices being computed", whole(cluster.slices_running)],
    ["Slices waiting", whole(cluster.slices_waiting)],
  ];
  return (
    <>
      {!workers.length && <p class="warning">No worker is running, so jobs will wait.</p>}
      <Facts facts={facts} />
      <ul class="rows">
        {processes.map((process) => (
          <li key={process.role + process.name}>
            <div class="name">
              <b>{process.name}</b>
              <p class="note">
                {process.role}
                {process.engine !== engine && `, of another version: ${process.engine}`}
              </p>
            </div>
            {process.role === "worker" && (
              <Work work={cluster.work.filter(({ worker }) => worker === process.name)} />
            )}
            <div class="standing">{ratesOf(process)}</div>
          </li>
        ))}
      </ul>
    </>
  );
}

function Work({ work }: { work: Cluster["work"] }) {
  const byJob = [...Map.groupBy(work, ({ job }) => job).values()].map(([first]) => first);
  return (
    <div class="name">
      {!work.length && <span class="note">idle</span>}
      {byJob.map(({ job, name, owner, compiling, seconds }) => (
        <div key={job}>
          {job ? <a href={`#/job/${job}`}>{name}</a> : "Someone else's job"}{" "}
          <span class="note">
            {[owner && `of ${owner}`, compiling && "compiling", duration(seconds)].filter(Boolean).join(
              " · ",
            )}
          </span>
        </div>
      ))}
    </div>
  );
}

function ratesOf({ rate, frame_rate }: Cluster["processes"][0]): string {
  const rates = [
    rate && `${whole(rate)} evaluations a second`,
    frame_rate && `${whole(frame_rate)} frames a second`,
  ];
  return rates.filter(Boolean).join(", ");
}

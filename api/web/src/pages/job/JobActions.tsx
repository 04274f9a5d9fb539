/** The buttons that steer a job, in the list and on its own page. */

import { call, post, storedKey } from "../../api/client.ts";
import type { Action } from "../../api/loading.ts";
import type { Summary } from "../../api/types.ts";
import { mayChange, useAccount } from "../account.ts";

const FORMS: Record<string, string> = { search: "optimise", study: "study", lab: "lab", ik: "ik" };

export function isActive({ state }: { state: string }): boolean {
  return state === "queued" || state === "running";
}

export function State({ state }: { state: string }) {
  return <span class={`state ${state}`}>{state}</span>;
}

interface Props {
  job: Summary;
  action: Action;
  onChanged: () => void;
  onDeleted: () => void;
}

export function JobActions({ job, action, onChanged, onDeleted }: Props) {
  const account = useAccount();
  const isOwn = mayChange(account, job);
  const route = `v1/jobs/${job.id}`;
  const button = (label: string, work: () => Promise<unknown>) => (
    <button
      type="button"
      aria-label={`${label} ${job.name}`}
      onClick={() => action.run(work)}
    >
      {label}
    </button>
  );
  const steer = (label: string) =>
    button(label, () => post(`${route}/${label.toLowerCase()}`).then(onChanged));

  async function remove() {
    if (!confirm(`Delete ${job.name}, and all that it has found?`)) return;
    await call(route, { method: "DELETE" });
    onDeleted();
  }

  return (
    <>
      {isOwn && isActive(job) && steer("Cancel")}
      {isOwn && ["cancelled", "failed"].includes(job.state) && steer("Resume")}
      {job.kind in FORMS && (
        <a class="button" aria-label={`Copy ${job.name}`} href={`#/${FORMS[job.kind]}/copy/${job.id}`}>
          Copy
        </a>
      )}
      {isOwn && !job.parent && storedKey() && steer(job.shared ? "Unshare" : "Share")}
      {isOwn && !job.parent && button("Delete", remove)}
    </>
  );
}

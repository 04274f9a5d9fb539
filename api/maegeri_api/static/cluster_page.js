// Workers, their rates, and waiting work.

import { count, empty, heading } from "./parts.js";
import { call, keepUpdating } from "./server.js";

export async function clusterPage(root, signal) {
  await keepUpdating(signal, async () => {
    const [cluster, { broker }] = await Promise.all([call("v1/cluster", { signal }), call("readyz", { signal })]);
    const [workers, coordinators] = ["worker", "coordinator"].map((role) => cluster.processes.filter((process) => process.role === role));
    const facts = {
      Workers: count(workers.length),
      "Evaluations a second": count(workers.reduce((sum, worker) => sum + worker.rate, 0)),
      "Jobs running": count(cluster.jobs.running ?? 0),
      "Jobs queued": count(cluster.jobs.queued ?? 0),
      "Slices under way": count(cluster.slices_running),
      "Slices waiting": count(cluster.slices_waiting),
    };
    const warnings = [
      broker === "down" && "The broker cannot be reached. Jobs are kept, and go on when it is back.",
      broker !== "none" && !coordinators.length && "No coordinator is alive, so no job can advance.",
      workers.some((worker) => worker.engine !== cluster.engine) && "Some workers run another version, and do not take this server's jobs.",
    ];
    const rows = cluster.processes.map(({ name, role, engine, rate }) => [name, role, engine, role === "worker" ? count(rate) : "–"]);
    const about = broker === "none" ? "This server does the work itself, on its own threads." : "A job's work is cut into slices, which workers take in turn.";
    root.replaceChildren(
      heading("Cluster"),
      element("p", { className: "about" }, about),
      factsElement(facts),
      ...warnings.filter(Boolean).map((text) => element("p", { className: "warning" }, text)),
      rows.length ? tableElement({ title: "Processes", headings: ["Name", "Role", "Version", "Evaluations a second"], rows }) : "",
      workers.length ? "" : element("div", { className: "spaced" }, empty("No worker is alive. Start one with ", element("code", {}, "maegeri worker"), ".")),
    );
  });
}

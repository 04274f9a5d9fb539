// One job as it runs, or two side by side.

import { button, count, empty, errorLine, heading, isActive, jobActions, number, progressBar, stateBadge } from "./parts.js";
import { call, download, keepUpdating } from "./server.js";

const FILES = ["report.html", "motion.csv", "motion.mot", "result"];
const STUDY_FILES = ["report.html", "files/table.csv", "files/summary.csv", "result"];
// The server replays the best solution for each view, which should not take the search's place.
const LEAST_REST = 4000;
const REST_PER_WORK = 10;

function progressFigure(curves) {
  const values = curves.flatMap(({ y }) => y).filter((value) => value !== null);
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), values[0]));
  const scale = low > 0 && high > 10 * low ? { type: "log", tickformat: "~g" } : low < 0 && high > -10 * low ? { range: [1.05 * low, 0] } : {};
  const axis = (text) => ({ title: { text }, gridcolor: "#e2e8f0" });
  const layout = { height: 240, margin: { l: 65, r: 175, t: 16, b: 45 }, font: { family: "system-ui, sans-serif", color: "#334155" }, showlegend: true };
  const data = curves.map((curve) => ({ type: "scatter", mode: curve.x.length > 1 ? "lines" : "markers", ...curve }));
  return { data, layout: { ...layout, xaxis: axis("evaluations"), yaxis: { ...axis("objective"), ...scale } } };
}

/** The epochs of the run that leads. */
async function leadingHistory(id, { runs }, signal) {
  const bests = runs.map((run) => run.best_objective ?? Infinity);
  const { items } = await call(`v1/jobs/${id}/history`, { signal });
  return items.filter((epoch) => epoch.run === bests.indexOf(Math.min(...bests)));
}

const over = (epochs, name, value, line) => ({ name, x: epochs.map((epoch) => epoch.evaluations), y: epochs.map(value), line });

/** Each row of a study opens as a job of its own. */
function linkJobs(root) {
  for (const cell of root.querySelectorAll("td:nth-last-child(2)")) {
    if (/^[0-9a-f]{16}$/.test(cell.textContent)) cell.replaceChildren(element("a", { href: `#/job/${cell.textContent}` }, cell.textContent));
  }
}

/** Keeps `root` showing a job's best so far. Returns what to call with each news of its progress. */
function liveView(root, id, signal, trial = () => 0) {
  const playing = {};
  let [shown, notBefore] = [null, 0];
  root.className = "view";
  return async (progress) => {
    const rowsDone = ["study", "lab"].includes(progress.kind) ? progress.trials.filter(Boolean).length : 0;
    const version = [progress.best_objective, isActive(progress) || progress.evaluations, trial(), rowsDone].join();
    if (progress.best_objective === null && !progress.trials[trial()] && !rowsDone) {
      const waiting = progress.state === "queued" ? "Waiting for a worker…" : "Working on a first answer…";
      return root.replaceChildren(empty(isActive(progress) ? waiting : "This job has no result."));
    }
    if (version === shown || (isActive(progress) && Date.now() < notBefore)) return;
    if (shown === null) root.replaceChildren(empty("Replaying the movement…"));
    const started = Date.now();
    const view = await call(`v1/jobs/${id}/view?trial=${trial()}`, { signal });
    showView(root, view, playing);
    if (rowsDone && progress.kind === "study") linkJobs(root);
    [shown, notBefore] = [version, Date.now() + Math.max(LEAST_REST, REST_PER_WORK * (Date.now() - started))];
  };
}

export async function jobPage(root, signal, id) {
  const job = await call(`v1/jobs/${id}`, { signal });
  const [errors, actions, status, viewed, plot] = [errorLine(), element("div", { className: "row" }), element("div", { className: "row" }), element("div"), element("div", { className: "plot" })];
  const trials = element("select", { "aria-label": "Trial", hidden: !(job.job.trial?.length > 1) }, (job.job.trial ?? [0]).map((_, k) => element("option", { value: k }, `Trial ${k + 1}`)));
  const save = (file) => {
    const name = file === "result" ? "result.json" : file.replace("files/", "");
    return button(name, () => download(`v1/jobs/${id}/${file}?trial=${trials.value}`, name), errors);
  };
  const saved = job.kind === "lab" ? ["result", "report.html", `files/scaled.${job.job.model.origin ? "osim" : "yaml"}`] : job.kind === "study" ? STUDY_FILES : job.job.objectives ? [...FILES, "files/front.csv"] : FILES;
  const files = element("div", { className: "row spaced", hidden: true }, trials, element("span", { className: "note" }, "Download"), saved.map(save));
  const live = element("section", { hidden: true }, element("h2", {}, "Progress of each region"), plot);
  const about = [job.job.model?.name, job.kind === "search" && `${job.job.duration} s · seed ${job.job.seed}`, `job ${job.id}`, job.owner && `by ${job.owner}`].filter(Boolean).join(" · ");
  const failure = errorLine();
  const waiting = element("p", { className: "note" });
  root.replaceChildren(heading(job.name, actions), element("p", { className: "about" }, about, job.parent && [" · ", element("a", { href: `#/job/${job.parent}` }, "its study")]), status, waiting, errors, failure, live, files, viewed);

  const updateView = liveView(viewed, id, signal, () => Number(trials.value));
  let [stage, viewing] = [null, null];
  await keepUpdating(signal, async () => {
    const progress = await call(`v1/jobs/${id}/progress`, { signal });
    const { state, evaluations, best_objective, rate, seconds_left } = progress;
    const figures = [`${count(evaluations)} evaluations`, `best ${number(best_objective)}`, rate && `${count(rate)} a second`, seconds_left && `${count(seconds_left)} s left`];
    if (job.kind === "study") figures[1] = `${count(progress.trials.filter(Boolean).length)} of ${count(progress.trials.length)} rows`;
    status.replaceChildren(stateBadge(state), isActive(progress) ? progressBar(progress) : "", ["ik", "lab"].includes(job.kind) ? "" : figures.filter(Boolean).join(" · "));
    waiting.textContent = progress.waiting_for ? `This job waits for ${progress.waiting_for}.` : progress.compiling ? "The model is being compiled." : "";
    [failure.textContent, files.hidden] = [progress.error ?? "", best_objective === null && !progress.trials.some(Boolean)];
    if (stage !== (stage = [isActive(progress) ? "active" : state, job.shared].join())) {
      const changed = async (isGone) => (isGone ? (location.hash = "#/jobs") : (job.shared = (await call(`v1/jobs/${id}`)).shared));
      actions.replaceChildren(...jobActions({ ...job, state }, errors, changed));
    }
    // Once the job has ended, the view has the whole history.
    live.hidden = !isActive(progress) || !progress.runs.some((run) => run.epoch);
    if (!live.hidden) {
      const epochs = await leadingHistory(id, progress, signal);
      const regions = (epochs[0]?.regions ?? []).map((_, place) => over(epochs, `region ${place}`, (epoch) => epoch.regions[place], { width: 1.2 }));
      drawPlot(plot, progressFigure([...regions, over(epochs, "best so far", (epoch) => epoch.best_objective, { color: "#0f172a", width: 2.5 })]));
    }
    viewing ??= updateView(progress).catch((error) => (errors.textContent = error.message)).finally(() => (viewing = null));
  });
}

export async function comparePage(root, signal, ...ids) {
  const jobs = await Promise.all(ids.slice(0, 2).map((id) => call(`v1/jobs/${id}`, { signal })));
  const [plot, views] = [element("div", { className: "plot" }), jobs.map(() => element("div"))];
  const columns = jobs.map((job, k) => element("section", {}, element("h2", { className: "spaced" }, `${"AB"[k]}: `, element("a", { href: `#/job/${job.id}` }, job.name)), views[k]));
  root.replaceChildren(heading("Two jobs compared"), plot, element("div", { className: "pair" }, columns));
  const updates = jobs.map((job, k) => liveView(views[k], job.id, signal));
  let drawn;
  await keepUpdating(signal, async () => {
    const news = await Promise.all(jobs.map((job) => call(`v1/jobs/${job.id}/progress`, { signal })));
    if (drawn !== (drawn = news.map((progress) => progress.evaluations).join())) {
      const histories = await Promise.all(news.map((progress) => (progress.runs.length ? leadingHistory(progress.id, progress, signal) : [])));
      plot.hidden = !histories.flat().length;
      drawPlot(plot, progressFigure(histories.map((epochs, k) => over(epochs, `best of ${"AB"[k]}`, (epoch) => epoch.best_objective))));
    }
    await Promise.all(updates.map((update, k) => update(news[k])));
  });
}

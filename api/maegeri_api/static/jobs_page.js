// The list of jobs, live.

import { count, empty, errorLine, heading, isActive, jobActions, number, progressBar, stateBadge } from "./parts.js";
import { call, keepUpdating } from "./server.js";

const PAGE = 25;

export async function jobsPage(root, signal) {
  const [rows, chosen, pages, errors] = [new Map(), new Set(), [null], errorLine()];
  const compare = element("button", { disabled: true, title: "Tick two jobs", onclick: () => (location.hash = `#/compare/${[...chosen].join("/")}`) }, "Compare");
  const headings = element("tr", {}, ["Name", "State", "Evaluations", "Best objective", "Created", "Actions"].map((text) => element("th", {}, text)));
  const body = element("tbody");
  const table = element("div", { className: "scrolls", hidden: true }, element("table", { className: "jobs" }, element("thead", {}, headings), body));
  const nothing = Object.assign(empty("No jobs yet. ", element("a", { href: "#/new" }, "Start from an example.")), { hidden: true });
  const newer = element("button", { hidden: true, onclick: () => (pages.pop(), update()) }, "Newer");
  const older = element("button", { hidden: true }, "Older");
  const start = element("a", { className: "button primary", href: "#/new" }, "New job");

  function rowOf(job) {
    const tick = element("input", { type: "checkbox", "aria-label": `Compare ${job.name}`, checked: chosen.has(job.id) });
    tick.onchange = () => {
      chosen[tick.checked ? "add" : "delete"](job.id);
      compare.disabled = chosen.size !== 2;
    };
    const created = new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const cells = [[tick, " ", element("a", { href: `#/job/${job.id}` }, job.name || job.id), job.owner ? element("span", { className: "note" }, ` · ${job.owner}`) : ""], "", "", "", created, element("div", { className: "row" })];
    return element("tr", {}, cells.map((cell) => element("td", {}, cell)));
  }

  // Rows change in place, so that the keyboard's focus stays where it is.
  async function update() {
    const before = pages.at(-1);
    const { items, next } = await call(`v1/jobs?limit=${PAGE}${before === null ? "" : `&before=${before}`}`, { signal });
    const going = await Promise.all(items.map((job) => job.state === "running" && call(`v1/jobs/${job.id}/progress`, { signal }).catch(() => null)));
    for (const [id, row] of rows) if (!items.some((job) => job.id === id)) (row.remove(), rows.delete(id));
    items.forEach((job, place) => {
      if (!rows.has(job.id)) rows.set(job.id, body.insertBefore(rowOf(job), body.children[place] ?? null));
      const row = rows.get(job.id);
      const [, state, evaluations, best, , actions] = row.cells;
      state.replaceChildren(...(going[place] ? [progressBar(going[place]), " "] : []), stateBadge(job.state));
      state.title = job.error ?? "";
      [evaluations.textContent, best.textContent] = [["ik", "lab"].includes(job.kind) ? "–" : count(job.evaluations), number(job.best_objective)];
      const stage = [isActive(job) ? "active" : job.state, job.shared].join();
      if (row.dataset.stage !== stage) actions.firstChild.replaceChildren(...jobActions(job, errors, () => update().catch(() => {})));
      row.dataset.stage = stage;
    });
    [table.hidden, nothing.hidden, newer.hidden, older.hidden] = [!items.length, items.length > 0, pages.length < 2, next === null];
    older.onclick = () => (pages.push(next), update());
  }

  await update();
  root.replaceChildren(heading("Jobs", compare, start), errors, nothing, table, element("div", { className: "row spaced" }, newer, older));
  await keepUpdating(signal, update);
}

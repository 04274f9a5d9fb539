// Shows the page that the address names.

import { apiPage } from "./api_page.js";
import { clusterPage } from "./cluster_page.js";
import { ikPage } from "./ik_page.js";
import { comparePage, jobPage } from "./job_page.js";
import { jobsPage } from "./jobs_page.js";
import { newJobPage } from "./new_job_page.js";
import { posturePage } from "./posture_page.js";

const PAGES = { jobs: jobsPage, job: jobPage, compare: comparePage, new: newJobPage, ik: ikPage, posture: posturePage, cluster: clusterPage, api: apiPage };
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name = location.pathname.endsWith("/docs") ? "api" : "jobs", ...ids] = location.hash.split("/").slice(1);
  const root = element("main", { tabIndex: -1 }, element("p", { className: "note" }, "Loading…"));
  document.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
  document.querySelector("main").replaceWith(root);
  root.focus({ preventScroll: true });
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  try {
    if (!Object.hasOwn(PAGES, name)) throw new Error("There is no such page.");
    await PAGES[name](root, signal, ...ids.map(encodeURIComponent));
  } catch (error) {
    if (signal.aborted) return;
    const back = element("a", { href: "#/jobs" }, "Back to the jobs");
    root.replaceChildren(element("div", { className: "empty" }, element("p", { className: "error", role: "alert" }, error.message), back));
  }
}

addEventListener("hashchange", show);
show();

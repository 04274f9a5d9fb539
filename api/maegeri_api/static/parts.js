// What several pages are made of.

import { call, storedKey, upload } from "./server.js";

let fieldCount = 0;

export const number = (value) => (value === null ? "–" : Number(value.toPrecision(4)).toLocaleString("en", { maximumSignificantDigits: 4 }));
export const count = (value) => Math.round(value).toLocaleString("en");
export const isActive = (job) => ["queued", "running"].includes(job.state);
export const stateBadge = (state) => element("span", { className: `state ${state}` }, state);
export const empty = (...content) => element("div", { className: "empty" }, ...content);
export const errorLine = () => element("p", { className: "error", role: "alert" });
export const choice = (options) => element("select", {}, options.map((option) => element("option", {}, option)));

export function heading(title, ...beside) {
  document.title = `${title} · Maegeri`;
  return element("div", { className: "row heading" }, element("h1", {}, title), element("div", { className: "row" }, beside));
}

/** A button that waits for its action, and shows in `errors` why it failed. */
export function button(label, action, errors, properties = {}) {
  const made = element("button", { type: "button", ...properties }, label);
  made.onclick = async () => {
    if (made.ariaBusy) return;
    [made.ariaBusy, errors.textContent] = ["true", ""];
    await action().catch((error) => (errors.textContent = error.message));
    made.ariaBusy = null;
  };
  return made;
}

export function progressBar({ seconds, seconds_left, trials }) {
  const bar = element("progress", { "aria-label": "Progress" });
  if (trials.length) bar.value = trials.filter(Boolean).length / trials.length;
  else if (seconds_left !== null) bar.value = seconds / (seconds + seconds_left) || 0;
  return bar;
}

/** Cancel or resume, copy and delete. `changed` is told whether the job is gone. */
export function jobActions(job, errors, changed) {
  const route = `v1/jobs/${job.id}`;
  const act = (label, action) => button(label, action, errors, { "aria-label": `${label} ${job.name}` });
  const post = (ending, body) => call(`${route}/${ending}`, { method: "POST", body }).then(() => changed(false));
  const extend = async () => {
    const { runs } = await call(`${route}/progress`);
    await post("resume", { stop: { evaluations: 2 * Math.max(...runs.map((run) => run.evaluations)) } });
  };
  const remove = async () => {
    if (!confirm(`Delete "${job.name}" and all that it has found?`)) return;
    await call(route, { method: "DELETE" });
    changed(true);
  };
  return [
    isActive(job) && act("Cancel", () => post("cancel")),
    ["cancelled", "failed"].includes(job.state) && act("Resume", () => post("resume")),
    job.state === "finished" && job.kind === "search" && Object.assign(act("Extend", extend), { title: "Search for as long again" }),
    job.kind === "search" && element("a", { className: "button", href: `#/new/${job.id}` }, "Copy"),
    !job.parent && storedKey() && act(job.shared ? "Unshare" : "Share", () => post(job.shared ? "unshare" : "share")),
    !job.parent && act("Delete", remove),
  ].filter(Boolean);
}

/** A labelled control, with a hint and a place for its errors. */
export function field(label, control, hint, ...beside) {
  control.id = `field${++fieldCount}`;
  const error = Object.assign(errorLine(), { id: `error${fieldCount}` });
  control.setAttribute("aria-describedby", error.id);
  const controls = beside.length ? element("div", { className: "row" }, control, beside) : control;
  const body = element("div", {}, controls, error, hint && element("p", { className: "note" }, hint));
  const made = element("div", { className: "field" }, element("label", { htmlFor: control.id }, label), body);
  made.control = control;
  made.complain = (message) => {
    error.textContent = message && [error.textContent, message].filter(Boolean).join("\n");
    control.ariaInvalid = String(Boolean(message));
  };
  return made;
}

/** A form whose `submit` may be refused. `fieldOf` finds the field that an error of the server is about. */
export function form(fields, label, submit, fieldOf) {
  const [errors, send] = [errorLine(), element("button", { className: "primary" }, label)];
  const made = element("form", { noValidate: true }, fields, element("div", { className: "field" }, element("span"), element("div", {}, send, errors)));
  made.onsubmit = async (event) => {
    event.preventDefault();
    fields.forEach((each) => each.complain(""));
    [errors.textContent, send.disabled, send.textContent] = ["", true, "Checking…"];
    try {
      await submit();
    } catch (error) {
      for (const fault of error.errors?.length ? error.errors : [{ field: "", message: error.message }]) {
        const text = /[.[]/.test(fault.field) ? `${fault.field}: ${fault.message}` : fault.message;
        const own = fieldOf(fault.field.split(/[.[]/)[0], fault);
        if (own) own.complain(text);
        else errors.textContent += text + "\n";
      }
      made.querySelector("[aria-invalid=true]")?.focus();
    }
    [send.disabled, send.textContent] = [false, label];
  };
  return made;
}

/** A button that uploads a file, and hands what the server made of it to `done`. */
export function uploadButton(label, accept, complain, done) {
  const input = element("input", { type: "file", accept, hidden: true, "aria-label": label });
  const made = element("button", { type: "button", onclick: () => input.click() }, label);
  input.onchange = async () => {
    complain("");
    made.textContent = "Uploading…";
    try {
      await done(await upload(input.files[0].name, input.files[0]));
    } catch (error) {
      complain(error.message);
    }
    [made.textContent, input.value] = [label, ""];
  };
  return element("span", {}, made, input);
}

/** Built-in and uploaded models. `choose` selects one by its id, and a change calls `onchange` of the control. */
export async function modelField(signal, { describe = true } = {}) {
  const [select, about] = [element("select"), element("span")];
  let models = [];
  const explain = () => {
    const model = made.model();
    const lists = ["coordinates", "muscles", "markers"].filter((key) => model?.[key].length);
    const short = (names) => names.slice(0, 16).join(", ") + (names.length > 16 ? `, and ${names.length - 16} more` : "");
    about.replaceChildren(...lists.map((key) => element("span", {}, `${key[0].toUpperCase() + key.slice(1)}: ${short(model[key])}. `)));
  };
  const uploaded = async ({ id, kind, name }) => {
    if (kind !== "model") throw new Error(`${name} is not a model.`);
    await made.choose(id);
    select.dispatchEvent(new Event("change"));
  };
  const made = field("Model", select, describe && about, uploadButton("Upload a model", ".osim,.yaml,.yml,.json", (text) => made.complain(text), uploaded));
  made.model = () => models.find((model) => model.id === select.value);
  made.choose = async (id) => {
    if (!models.some((model) => model.id === id)) {
      models = (await call("v1/models?limit=500", { signal })).items;
      select.replaceChildren(...models.map((model) => element("option", { value: model.id }, model.id === model.name ? model.name : `${model.name} (uploaded)`)));
    }
    select.value = id;
    explain();
  };
  select.addEventListener("change", explain);
  await made.choose("human");
  return made;
}

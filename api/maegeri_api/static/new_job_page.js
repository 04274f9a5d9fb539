// A form with a field for each key of a job. What is typed is YAML, as in a job file.

import { field, form, heading, modelField, uploadButton } from "./parts.js";
import { call, upload } from "./server.js";

const KEYS = {
  duration: ["Duration", "In seconds."],
  initial: ["Starting pose", "Coordinates in degrees and metres, such as {hip: 10}. Empty is the model's own pose."],
  encoding: ["Encoding", "How muscles are driven. The kinds are pulses, linear, spline and reflexes."],
  objective: ["Objective", "Terms to minimise: hold, strike, reach, track, periodic, effort, joint_limits, expression, jump, balance, gait, cost_of_transport, ground_force."],
  regions: ["Regions", "A number, or a list such as [{strategy: cma, size: 32}]."],
  stop: ["Stop", "The first rule met ends the search: evaluations, generations, seconds, goal or streak."],
  seed: ["Seed", "The same job and seed always give the same result."],
  more: ["Other keys", "Such as objectives, migration, runs, accuracy, overrides or disturbances, one to a line."],
};

/** The text of each top-level key of a YAML document. */
function textsOfExample(text) {
  const entries = [...text.matchAll(/^(\w+):(.*(?:\n +.*)*)/gm)].map(([whole, key, value]) => ({ whole, key, value }));
  const own = ({ key }) => key in KEYS || ["name", "model", "warm_start"].includes(key);
  const texts = Object.fromEntries(entries.filter(own).map(({ key, value }) => [key, value.replaceAll("\n  ", "\n").trim()]));
  return { ...texts, more: entries.filter((entry) => !own(entry)).map(({ whole }) => whole).join("\n") };
}

function textsOfJob({ name, model, format, warm_start, ...job }) {
  const flow = (value) => JSON.stringify(value, null, 1).replace(/\n */g, " ").replace(/([[{]) | ([\]}])/g, "$1$2").replace(/"(\w+)":/g, "$1:");
  const written = (value) => (Array.isArray(value) && value.length ? value.map((item) => `- ${flow(item)}`).join("\n") : flow(value));
  const [own, others] = [true, false].map((wanted) => Object.entries(job).filter(([key]) => key in KEYS === wanted));
  const more = others.map(([key, value]) => `${key}: ${flow(value)}`).join("\n");
  return { ...Object.fromEntries(own.map(([key, value]) => [key, written(value)])), more, warm_start, name: `${name} (copy)`.slice(0, 200) };
}

export async function newJobPage(root, signal, copied) {
  const [{ items: examples }, { items: jobs }, model] = await Promise.all([call("v1/examples", { signal }), call("v1/jobs?limit=200", { signal }), modelField(signal)]);
  const searches = jobs.filter((job) => job.best_objective !== null);
  const fields = { name: field("Name", element("input", { type: "text" })), model };
  for (const [key, [label, hint]] of Object.entries(KEYS)) fields[key] = field(label, element("textarea", { spellcheck: false, autocapitalize: "off" }), hint);
  const earlier = searches.map(({ id, name }) => element("option", { value: id }, `${name} (${id.slice(0, 6)})`));
  fields.warm_start = field("Warm start", element("select", {}, element("option", { value: "" }, "None"), earlier), "An earlier search, whose numbers and signals this one takes over by name.");
  const about = element("span");
  const example = field("Start from", element("select", {}, examples.map(({ name }, place) => element("option", { value: place }, name))), about);

  async function fill(texts, modelText) {
    for (const [key, each] of Object.entries(fields)) {
      each.complain("");
      if (each !== model) each.control.value = texts[key] ?? "";
    }
    await model.choose(modelText ? (await upload(texts.model?.split("/").at(-1) ?? "model.json", modelText)).id : texts.model);
  }

  const fromExample = (example.control.onchange = () => {
    const { text, model_text } = examples[example.control.value];
    about.textContent = text.match(/^(#.*\n)*/)[0].replace(/^#/gm, "");
    // An example names its earlier search by a folder. Here it is the latest job whose name this one's extends.
    const texts = textsOfExample(text);
    texts.warm_start &&= searches.find(({ name }) => name !== texts.name && texts.name.startsWith(name))?.id;
    return fill(texts, model_text);
  });

  const track = ({ id, kind, name }) => {
    if (kind !== "table") throw new Error(`${name} is not a table of coordinates. Fit a recording of markers on the Markers page first.`);
    fields.objective.control.value = `${fields.objective.control.value.trim()}\n- {kind: track, motion: ${id}}`.trim();
  };
  fields.objective.lastChild.append(uploadButton("Upload a motion to track", ".mot,.sto,.csv,.tsv,.txt", fields.objective.complain, track));

  let keyOfLine = [];
  async function submit() {
    const parts = Object.entries(fields).map(([key, { control }]) => {
      const text = control.value.trimEnd();
      if (!text || key === "more") return [key, text];
      return [key, key in KEYS ? `${key}:\n${text.replace(/^/gm, "  ")}` : `${key}: ${JSON.stringify(text)}`];
    });
    keyOfLine = parts.flatMap(([key, text]) => text.split("\n").map(() => key));
    const job = await call("v1/jobs", { method: "POST", body: parts.map(([, text]) => text).join("\n"), type: "application/yaml" });
    location.hash = `#/job/${job.id}`;
  }

  // An error of syntax has no field, but names a line.
  const fieldOf = (key, { message }) => (key ? (fields[key] ?? fields.more) : fields[keyOfLine[message.match(/line (\d+)/)?.[1] - 1]]);
  if (copied) {
    const { job } = await call(`v1/jobs/${copied}`, { signal });
    await fill(textsOfJob(job), JSON.stringify(job.model));
  } else await fromExample();
  root.replaceChildren(heading(copied ? "Copy of a job" : "New job"), copied ? "" : example, form(Object.values(fields), "Start the search", submit, fieldOf));
}

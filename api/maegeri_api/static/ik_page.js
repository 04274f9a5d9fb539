// Fitting a model to recordings of markers.

import { choice, field, form, heading, modelField } from "./parts.js";
import { Refusal, call, upload } from "./server.js";

export async function ikPage(root, signal) {
  const file = (accept, multiple) => element("input", { type: "file", accept, multiple });
  const fields = {
    model: await modelField(signal),
    trial: field("Recordings", file(".c3d,.trc,.csv", true), "C3D, TRC or CSV files whose markers are named like the model's."),
    weights: field("Weights", file(".xml,.yaml,.yml,.json", false), "Optional: OpenSim's IK setup or task file, or YAML."),
    up: field("Up axis", choice(["y", "z", "x", "-y", "-z", "-x"]), "Of the recordings. Many laboratories use z."),
    method: field("Method", choice(["lm", "quasi-newton", "annealing", "6dof"]), "lm is Levenberg-Marquardt. 6dof fits each segment on its own."),
    lowpass: field("Low-pass filter", element("input", { type: "number", min: 0, step: "any" }), "Optional, in hertz."),
    correct_skin: field("Skin movement", element("input", { type: "checkbox" }), "Correct markers that slide with a joint angle, in a second pass."),
    allow_few_markers: field("Few markers", element("input", { type: "checkbox" }), "Go on even if most markers of the recording and of the model find no match."),
  };
  const refusal = (key, message) => new Refusal({ detail: message, errors: [{ field: key, message }] });

  async function uploaded(key) {
    const ids = [];
    try {
      for (const each of fields[key].control.files) ids.push((await upload(each.name, each)).id);
    } catch (error) {
      throw refusal(key, error.message);
    }
    return ids;
  }

  async function submit() {
    const [value, names] = [(key) => fields[key].control.value || undefined, [...fields.trial.control.files].map(({ name }) => name)];
    if (!names.length) throw refusal("trial", "Choose at least one recording.");
    const body = {
      name: names.join(", ").slice(0, 200),
      ...Object.fromEntries(["model", "up", "method", "lowpass"].map((key) => [key, value(key)])),
      correct_skin: fields.correct_skin.control.checked,
      allow_few_markers: fields.allow_few_markers.control.checked,
      trial: await uploaded("trial"),
      weights: (await uploaded("weights"))[0],
    };
    location.hash = `#/job/${(await call("v1/ik", { method: "POST", body })).id}`;
  }

  const about = element("p", { className: "about" }, "Inverse kinematics finds the joint angles that put a model's markers on the measured ones.");
  root.replaceChildren(heading("Fit a recording of markers"), about, form(Object.values(fields), "Fit", submit, (key) => fields[key]));
}

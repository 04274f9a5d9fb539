import { NumberField } from "./fields.tsx";

/** The rules that end a search. */
export function StopFields() {
  return (
    <div class="fields">
      <NumberField path={["stop", "evaluations"]} label="Evaluations" />
      <NumberField path={["stop", "generations"]} label="Generations" />
      <NumberField path={["stop", "seconds"]} label="Running time" unit="s" />
      <NumberField path={["stop", "goal"]} label="Goal for the objective" />
      <NumberField path={["stop", "streak"]} label="Epochs without a gain" />
    </div>
  );
}

import { NumberField } from "./fields.tsx";
import type { Path } from "./paths.ts";

/** The rules that end a search. */
export function StopFields({ path = ["stop"] }: { path?: Path }) {
  return (
    <div class="fields">
      <NumberField path={[...path, "evaluations"]} label="Evaluations" />
      <NumberField path={[...path, "generations"]} label="Generations" />
      <NumberField path={[...path, "seconds"]} label="Running time" unit="s" />
      <NumberField path={[...path, "goal"]} label="Goal for the objective" />
      <NumberField path={[...path, "streak"]} label="Epochs without a gain" />
    </div>
  );
}

import { useMemo } from "preact/hooks";
import { post } from "../../api/client.ts";
import { useAction } from "../../api/loading.ts";
import type { JobDetails } from "../../api/types.ts";
import { useChanges } from "../../common/store.ts";
import { Draft } from "../../forms/draft.ts";
import { discardDraft } from "../../forms/keeping.ts";
import { FormContext } from "../../forms/form.ts";
import { errorsOf } from "../../forms/job_form.ts";
import { Errors } from "../../forms/fields.tsx";
import { asMapping } from "../../forms/paths.ts";
import { StopFields } from "../../forms/StopFields.tsx";
import { yamlOf } from "../../forms/yaml_text.ts";

const BUDGETS = ["evaluations", "generations", "seconds"];

/** Lets a finished search go on. Its rules are all shown, with each budget doubled and the others as they are. */
export function Extension({ details, onResumed }: { details: JobDetails; onResumed: () => void }) {
  const address = `job/${details.id}/stop`;
  const draft = useMemo(() => {
    const rules = Object.entries(asMapping(details.job.stop));
    const doubled = rules.map(([rule, limit]) => [rule, BUDGETS.includes(rule) ? 2 * Number(limit) : limit]);
    return new Draft(address, yamlOf({ stop: Object.fromEntries(doubled) }));
  }, [details]);
  useChanges(draft);
  const action = useAction();
  const errors = action.error ? errorsOf(action.error) : [];

  function submitted(event: Event) {
    event.preventDefault();
    action.run(async () => {
      await post(`v1/jobs/${details.id}/resume`, draft.data);
      discardDraft(address);
      onResumed();
    });
  }

  return (
    <FormContext.Provider value={{ draft, errors }}>
      <form class="item" aria-label="Extend the search" onSubmit={submitted}>
        <p class="note">It goes on to the first of these that is met. Each counts from the search's start.</p>
        <StopFields />
        <Errors errors={errors.filter(({ field }) => !field.startsWith("stop."))} />
        <button type="submit" class="primary">Go on</button>
      </form>
    </FormContext.Provider>
  );
}

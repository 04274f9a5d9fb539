/** The model as the job would start it, on which points, targets and muscles are picked. */

import { useState } from "preact/hooks";
import { post } from "../../api/client.ts";
import { useAnswer } from "../../api/loading.ts";
import type { Preview } from "../../api/types.ts";
import { Failure, Warnings } from "../../common/Prose.tsx";
import type { Draft } from "../../forms/draft.ts";
import { asPosition, fieldName, type Path } from "../../forms/paths.ts";
import { Handle } from "../../viewer/Overlays.tsx";
import { Player, useClock } from "../../viewer/Player.tsx";
import { muscleAt, nearestTo, spotAt } from "../../viewer/pointing.ts";
import type { Viewer } from "../../viewer/viewer.ts";
import { addMuscle, changedMuscles } from "./MuscleFields.tsx";
import { kindOf, termsIn } from "./terms.ts";

const MARKER_REACH = 10; // pixels

interface Props {
  draft: Draft;
  preview: Preview | undefined;
  picking: Path | undefined;
  setPicking: (path: Path | undefined) => void;
}

export function StartPicture({ draft, preview, picking, setPicking }: Props) {
  const clock = useClock();
  const [playedText, setPlayedText] = useState<string>();
  const isAsked = playedText === draft.text; // a change brings back the still picture
  const played = useAnswer(isAsked ? draft.text : undefined, async (signal) => {
    const { scene, errors } = await post<Preview>("v1/previews?play=true", draft.data, signal);
    if (errors.length || !scene) throw new Error(`It cannot be simulated yet. ${errors[0]?.message ?? ""}`);
    clock.span([scene]);
    clock.playFromTheStart();
    return scene;
  });
  const moving = isAsked ? played.value : undefined;
  const scene = moving ?? preview?.scene;
  const targets = termsIn(draft.data).flatMap((term) => {
    const at = asPosition(draft.get(...term, "target"));
    return at ? [{ path: [...term, "target"], at, name: kindOf(draft.get(...term)).title }] : [];
  });
  const changed = changedMuscles(draft);
  const pairs = Object.entries(preview?.model?.muscle_pairs ?? {});
  const chosen = pairs.filter((names) => names.some((name) => changed.includes(name))).map(([muscle]) =>
    muscle
  );

  function clicked(viewer: Viewer, event: MouseEvent) {
    if (!picking) {
      const muscle = muscleAt(viewer, event);
      return muscle && preview?.model?.muscles.includes(muscle) && addMuscle(draft, muscle);
    }
    const markers = Object.fromEntries(scene!.markers.map(({ name, placed }) => [name, placed[0]]));
    const spot = spotAt(viewer, event);
    const point = nearestTo(viewer, event, markers, MARKER_REACH) ??
      (spot && spot.body !== "ground" && { body: spot.body, location: spot.location });
    if (!point) return;
    draft.set(picking, point);
    setPicking(undefined);
  }

  const handles = (viewer: Viewer) =>
    targets.map(({ path, at, name }) => (
      <Handle
        key={fieldName(path)}
        viewer={viewer}
        at={at}
        name={name}
        onMove={(to) => draft.set(path, to)}
      />
    ));

  return (
    <section class={picking ? "movement picking" : "movement"} aria-label="The model at the start">
      <Player
        scenes={scene ? [scene] : []}
        clock={clock}
        name={String(draft.get("name") ?? "Job")}
        subject={`${preview?.model?.name} ${preview?.model?.bodies} ${Boolean(moving)} ${targets.length}`}
        alsoFitted={targets.map(({ at }) => at)}
        chosenMuscles={moving ? [] : chosen}
        onClick={clicked}
        overlay={handles}
      />
      {picking && <p class="warning" role="status">Click the point on the body.</p>}
      <p class="buttons">
        <button
          type="button"
          disabled={isAsked && !played.isCurrent}
          onClick={() => setPlayedText(draft.text)}
        >
          {isAsked && !played.isCurrent ? "Simulating…" : "Preview the start"}
        </button>
        <span class="note">
          Plays it before any search: signals rest, and searched numbers are at their means.
        </span>
      </p>
      <Failure error={isAsked ? played.error : undefined} />
      <Warnings texts={preview?.warnings ?? []} />
    </section>
  );
}

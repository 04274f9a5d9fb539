/** The posed body, of which any part can be dragged. */

import type { Position } from "../../api/types.ts";
import { useChanges } from "../../common/store.ts";
import type { Draft } from "../../forms/draft.ts";
import { asPosition } from "../../forms/paths.ts";
import { Handle } from "../../viewer/Overlays.tsx";
import { drag, dragDirections, nearestTo, spotAt } from "../../viewer/pointing.ts";
import type { Viewer } from "../../viewer/viewer.ts";
import { Viewport } from "../../viewer/Viewport.tsx";
import type { Posed } from "./conversation.ts";
import { effectorsOf, nameOfEffector } from "./request.ts";

// Pixels within which a press means a hand, and not the thigh behind it.
const HAND_REACH = { mouse: 10, finger: 26 };
const HANDS = ["palm_r", "palm_l"];
const ROOM_TO_REACH: Position[] = [[0.7, 2.15, 0], [-0.3, 0, 0]];

interface Props {
  draft: Draft;
  posed: Posed | undefined;
  /** The posture is then not that of the request, and nothing is said of its targets. */
  isStale: boolean;
  onDrag: (place: number, to: Position) => void;
}

export function PosturePicture({ draft, posed, isStale, onDrag }: Props) {
  const effectors = effectorsOf(draft.data);
  const targets = effectors.map(({ target }) => asPosition(target));

  /** The place of the effector that a press takes hold of. A segment that has one gets no second. */
  function grabbed(viewer: Viewer, event: PointerEvent): number | undefined {
    const hands = Object.entries(posed?.figure.markers ?? {}).filter(([name]) => HANDS.includes(name));
    const reach = event.pointerType === "mouse" ? HAND_REACH.mouse : HAND_REACH.finger;
    const marker = nearestTo(viewer, event, Object.fromEntries(hands), reach);
    const spot = spotAt(viewer, event);
    const body = marker?.replace("palm", "hand") ?? spot?.body;
    if (!posed || !body || body === "ground") return undefined;
    const held = posed.effectors.findIndex((effector) => effector.body === body);
    if (held >= 0) return held;
    const rounded = (position: Position) => position.map((value) => Number(value.toFixed(3)));
    const added = marker
      ? { marker, target: rounded(posed.figure.markers[marker]) }
      : { body, point: spot!.location, target: spot!.position };
    draft.append(["effectors"], added);
    return effectors.length;
  }

  function pressed(viewer: Viewer, event: PointerEvent): boolean {
    const place = isStale ? undefined : grabbed(viewer, event);
    const from = place === undefined ? undefined : asPosition(draft.get("effectors", place, "target"));
    if (from) drag(viewer, event, from, (to) => onDrag(place!, to));
    return from !== undefined;
  }

  const overlay = (viewer: Viewer) => (
    <>
      {targets.map((at, place) =>
        at && (
          <Handle
            key={place}
            viewer={viewer}
            at={at}
            name={nameOfEffector(effectors[place])}
            state={isStale || !posed?.effectors[place]
              ? undefined
              : posed.effectors[place].reached
              ? "reached"
              : "missed"}
            onMove={(to) => onDrag(place, to)}
            onDelete={() => draft.set(["effectors", place], undefined)}
          />
        )
      )}
      {posed ? <Directions viewer={viewer} /> : !isStale && <p class="placeholder">Preparing the body…</p>}
    </>
  );

  const room = draft.get("model") === "human" ? ROOM_TO_REACH : [];
  return (
    <div class={isStale ? "stale" : undefined}>
      <Viewport
        scenes={posed ? [posed.scene] : []}
        name="Posture"
        subject={posed?.scene.bodies.map(({ name }) => name).join()}
        alsoFitted={[...room, ...targets.filter((at) => at !== undefined && !isStale) as Position[]]}
        onPress={pressed}
        overlay={overlay}
      />
    </div>
  );
}

function Directions({ viewer }: { viewer: Viewer }) {
  useChanges(viewer);
  return <span class="directions">A drag moves {dragDirections(viewer)}</span>;
}

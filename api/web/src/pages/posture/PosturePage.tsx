/** Posing a body for a task, and what that costs it. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useRoute } from "../../api/loading.ts";
import type { Examples, Position } from "../../api/types.ts";
import { save } from "../../common/saving.ts";
import { useChanges } from "../../common/store.ts";
import { Editor } from "../../forms/Editor.tsx";
import { atItsRemedy } from "../../forms/flags.ts";
import { useUploads } from "../../forms/uploads.ts";
import { Heading } from "../Heading.tsx";
import { type FormProps, Started } from "../Started.tsx";
import { Tabs } from "../Tabs.tsx";
import { Conversation, type Posed } from "./conversation.ts";
import { Details, Outcome } from "./Findings.tsx";
import { People, PeopleFields } from "./People.tsx";
import { PostureFields } from "./PostureFields.tsx";
import { PosturePicture } from "./PosturePicture.tsx";
import { doubtsOf, effectorsOf, isOnAFoot, packed, requestOf, takeOverPoints, unpacked } from "./request.ts";

const BLANK = "model: human\navoid_collisions: true\n";

export function PosturePage({ address }: { address: string }) {
  const [, source, link] = address.split("/");
  const { value } = useRoute<Examples>("v1/examples");
  const examples = (value?.postures ?? []).map(({ id, name }) => [`posture/example/${id}`, name]);
  return (
    <>
      <Heading
        title="Posture"
        about="Say where the hands go and what they hold. The posture is a prediction, and every load is static."
      />
      <Tabs current={address} tabs={{ posture: "Your own", ...Object.fromEntries(examples) }} />
      <Started
        address={address}
        examples="postures"
        blank={source === "shared" ? unpacked(link) : BLANK}
        form={PostureForm}
      />
    </>
  );
}

function PostureForm({ draft }: FormProps) {
  const uploads = useUploads();
  const conversation = useMemo(() => new Conversation(), []);
  const draggedText = useRef<string>();
  useChanges(conversation);
  useLayoutEffect(() => {
    conversation.subscribe(() => takeOverPoints(draft, conversation));
    return () => conversation.close();
  }, []);

  const { posed, refusal } = conversation;
  const doubts = [...uploads.errors, ...doubtsOf(draft.data)];
  const canBeAsked = !doubts.length && !draft.syntaxError;
  useLayoutEffect(() => {
    conversation.want(canBeAsked ? requestOf(draft.data) : undefined, draggedText.current === draft.text);
  }, [draft.text, canBeAsked]);

  function dragged(place: number, to: Position) {
    const onAFoot = isOnAFoot(effectorsOf(draft.data)[place]);
    const height = draft.get("effectors", place, "target", 1);
    // A foot bears the body, so it slides over the floor and the stance gives way.
    if (onAFoot && draft.get("stance") !== "auto") draft.set(["stance"], "auto");
    draft.set(["effectors", place, "target"], onAFoot ? [to[0], height, to[2]] : to);
    draggedText.current = draft.text;
  }

  const errors = doubts.length
    ? doubts
    : (refusal?.errors ?? []).map((error) => atItsRemedy(error, { drop: "drop" }));
  const isRefused = !canBeAsked || refusal !== undefined;
  const isStale = isRefused || (posed !== undefined && !conversation.isOpen);
  const shown = isStale ? undefined : posed;
  // A drag's figures are a step behind at most. Any other change can take seconds, and fades them meanwhile.
  const isAwaited = !conversation.isAtRest && draggedText.current !== draft.text;
  const isHuman = draft.get("model") === "human";
  return (
    <>
      <div class={isAwaited ? "beside awaited" : "beside"} aria-busy={!conversation.isAtRest}>
        <section class="movement" aria-label="The posture">
          <PosturePicture draft={draft} posed={posed} isStale={isStale} onDrag={dragged} />
          {isRefused && (
            <p class="failure" role="alert">There is no posture until the marked field is mended.</p>
          )}
          {shown && <Outcome posture={shown} />}
        </section>
        <div>
          <Editor
            draft={draft}
            errors={errors}
            name="Posture"
            footer={<Sharing text={draft.text} posed={conversation.isAtRest ? shown : undefined} />}
          >
            <PostureFields posed={posed} uploads={uploads} />
            {isHuman && <PeopleFields />}
          </Editor>
          {shown && <Details posture={shown} />}
        </div>
      </div>
      {!isStale && draft.get("people") !== undefined && <People draft={draft} />}
    </>
  );
}

/** A link carries the whole request, so nothing has to be stored for it. */
function Sharing({ text, posed }: { text: string; posed: Posed | undefined }) {
  const [isShown, setShown] = useState(false);
  const link = new URL(`#/posture/shared/${packed(text)}`, location.href).href;

  function share() {
    setShown(true);
    navigator.clipboard?.writeText(link).catch(() => {}); // where that is not allowed, the link is shown too
  }

  function saveAnswer() {
    const { scene: _scene, figure: _figure, id: _id, skipped: _skipped, ...answer } = posed as
      & Posed
      & Record<string, unknown>;
    save(new Blob([JSON.stringify(answer, null, 2)]), "Posture", "answer.json");
  }

  return (
    <>
      {isShown && (
        <input
          class="link-text"
          aria-label="Link"
          readOnly
          value={link}
          onFocus={(e) => e.currentTarget.select()}
        />
      )}
      <button type="button" class="primary" onClick={share}>Copy a link</button>
      <button type="button" disabled={!posed} onClick={saveAnswer}>Save the answer</button>
    </>
  );
}

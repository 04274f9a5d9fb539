/** Examples as pictures, and the drafts that have been begun from them. */

import { useState } from "preact/hooks";
import type { Example } from "../api/types.ts";
import { draftsBelow } from "../forms/draft.ts";
import { discardDraft } from "../forms/keeping.ts";

export function Gallery({ page, examples }: { page: string; examples: Example[] }) {
  return (
    <ul class="gallery">
      {examples.map(({ id, name, description }) => (
        <li key={id}>
          <a href={`#/${page}/example/${id}`}>
            <img src={`static/${id}.webp`} alt="" width="400" height="300" loading="lazy" />
            <b>{name}</b>
            <span>{firstSentence(description)}</span>
          </a>
        </li>
      ))}
    </ul>
  );
}

export function Drafts({ page }: { page: string }) {
  const [drafts, setDrafts] = useState(() => draftsBelow(page));

  function discard(address: string, name: string) {
    if (!confirm(`Discard your draft of ${name}?`)) return;
    discardDraft(address);
    setDrafts(draftsBelow(page));
  }

  if (!drafts.length) return null;
  return (
    <>
      <h2>Your drafts</h2>
      <ul class="drafts">
        {drafts.map(({ address, name }) => (
          <li key={address}>
            <a href={`#/${address}`}>{name}</a>
            <button
              type="button"
              class="link"
              aria-label={`Discard ${name}`}
              onClick={() => discard(address, name)}
            >
              ✕
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function firstSentence(text: string): string {
  return text.match(/^.*?[.?](?= [A-Z`]|$)/)?.[0] ?? text;
}

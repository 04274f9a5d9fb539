/** A long list of the server's, a page at a time, with its search. */

import { useEffect, useState } from "preact/hooks";
import { useRoute } from "../../api/loading.ts";
import type { Page } from "../../api/types.ts";

const PAGE_SIZE = 20;

export function useListing<Item>(route: string, seconds = 0) {
  const [search, setSearch] = useState("");
  const [starts, setStarts] = useState<number[]>([]); // the `before` of each page after the first
  const query = new URLSearchParams({ limit: String(PAGE_SIZE), search });
  if (starts.length) query.set("before", String(starts.at(-1)));
  const { value, error, refresh } = useRoute<Page<Item>>(
    `${route}${route.includes("?") ? "&" : "?"}${query}`,
    seconds,
  );

  const back = () => setStarts(starts.slice(0, -1));
  const isEmptied = value?.items.length === 0 && starts.length > 0;
  useEffect(() => {
    if (isEmptied) back();
  }, [value]);

  function find(words: string) {
    setSearch(words);
    setStarts([]);
  }

  const searchField = (
    <input
      type="search"
      aria-label="Search"
      placeholder="Search by name, owner or kind"
      maxLength={200}
      onInput={(e) => find(e.currentTarget.value)}
    />
  );
  const next = value?.next ?? null;
  const pager = (starts.length > 0 || next !== null) && (
    <p class="buttons">
      <button type="button" disabled={!starts.length} onClick={back}>Newer</button>
      <span>Page {starts.length + 1}</span>
      <button
        type="button"
        disabled={next === null || next === starts.at(-1)}
        onClick={() => setStarts([...starts, next!])}
      >
        Older
      </button>
    </p>
  );

  return { items: isEmptied ? undefined : value?.items, error, refresh, search, searchField, pager };
}

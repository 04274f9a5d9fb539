/** A page's address is what follows `#/`, so the server has only one page to serve. */

import { useEffect } from "preact/hooks";
import { Store } from "../common/store.ts";

function current(): string {
  return location.hash.replace(/^#\/?/, "") || (location.pathname.endsWith("/docs") ? "api" : "jobs");
}

export const address = new Store(current());
addEventListener("hashchange", () => (address.value = current()));

export function go(to: string): void {
  location.hash = `#/${to}`;
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    if (title) document.title = `${title} · Maegeri`;
  }, [title]);
}

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Failure } from "../common/Prose.tsx";
import { useTitle } from "./address.ts";

interface Props {
  title: string;
  about?: ComponentChildren;
  /** The page's buttons. */
  children?: ComponentChildren;
}

/** A new page's heading takes the focus, so that the keyboard and a screen reader start there. */
export function Heading({ title, about, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useTitle(title);
  useLayoutEffect(() => heading.current!.focus({ preventScroll: true }), []);
  return (
    <header class="heading">
      <div>
        <h1 ref={heading} tabIndex={-1}>{title}</h1>
        {about && <p class="about">{about}</p>}
      </div>
      <div class="buttons">{children}</div>
    </header>
  );
}

/** In the place of a page whose data has not come. */
export function Awaited({ error }: { error: Error | undefined }) {
  return error ? <Failure error={error} /> : <p class="empty" role="status">Loading…</p>;
}

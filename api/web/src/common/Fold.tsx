import { type ComponentChildren, options } from "preact";
import { useState } from "preact/hooks";
import { Store, useStore } from "./store.ts";

/** Paper shows all that is folded away. */
export const isPrinting = new Store(false);

function setPrinting(printing: boolean): void {
  // The browser prints as soon as this returns, so the page cannot be drawn in a later task.
  const usual = options.debounceRendering;
  options.debounceRendering = (render) => render();
  document.body.classList.toggle("on-paper", printing);
  isPrinting.value = printing;
  options.debounceRendering = usual;
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));

interface Props {
  title: string;
  children: ComponentChildren;
  /** It opens when this becomes true, as when a field inside it has an error. */
  open?: boolean;
}

/** What is a click away. Its content is made only once it is opened. */
export function Fold({ title, children, open = false }: Props) {
  const [isOpened, setOpened] = useState(false);
  const printing = useStore(isPrinting);
  const isOpen = isOpened || open || printing;
  const toggled = (event: Event) => printing || setOpened((event.target as HTMLDetailsElement).open);
  return (
    <details class="fold" open={isOpen} onToggle={toggled}>
      <summary>{title}</summary>
      {isOpen && <div>{children}</div>}
    </details>
  );
}

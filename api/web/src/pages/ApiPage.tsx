/** Swagger UI, from this server's own files. */

import { useEffect, useRef } from "preact/hooks";
import { storedKey } from "../api/client.ts";
import { loadScript } from "../common/scripts.ts";
import { useStore } from "../common/store.ts";
import { isDark } from "../common/theme.ts";
import { Heading } from "./Heading.tsx";

type SwaggerUi = (options: object) => { preauthorizeApiKey(scheme: string, key: string): void };

export function ApiPage() {
  const root = useRef<HTMLDivElement>(null);
  const dark = useStore(isDark);
  useEffect(() => {
    loadScript("static/swagger-ui-bundle.js").then(() => root.current && show(root.current));
  }, []);
  useEffect(() => {
    document.documentElement.classList.toggle("dark-mode", dark); // which Swagger UI's style sheet goes by
    return () => document.documentElement.classList.remove("dark-mode");
  }, [dark]);
  const about = (
    <>
      The pages use these routes and no others. Where the server has keys, send one in the header{" "}
      <code>Authorization: Bearer KEY</code>. The description is at <a href="openapi.json">openapi.json</a>.
    </>
  );
  return (
    <>
      <link rel="stylesheet" href="static/swagger-ui.css" />
      <Heading title="The HTTP API" about={about} />
      <div class="api" ref={root} />
    </>
  );
}

function show(domNode: HTMLElement): void {
  const { SwaggerUIBundle } = globalThis as unknown as { SwaggerUIBundle: SwaggerUi };
  const page = SwaggerUIBundle({
    domNode,
    url: "openapi.json",
    validatorUrl: null, // or it would send the description's address to another host
    tryItOutEnabled: true,
    defaultModelsExpandDepth: 0,
    onComplete: () => storedKey() && page.preauthorizeApiKey("key", storedKey()!),
  });
}

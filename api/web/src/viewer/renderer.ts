/** How finely this browser can draw. Remote desktops often have WebGL only in software, or not at all. */

import * as three from "./three.ts";

interface Detail {
  /** The faces around a round shape. */
  sides: number;
  shadowPixels: number;
  /** The most pixels for each of the page's. */
  sharpness: number;
}

const WITH_A_GRAPHICS_CARD: Detail = { sides: 24, shadowPixels: 1024, sharpness: 2 };
const IN_SOFTWARE: Detail = { sides: 16, shadowPixels: 512, sharpness: 1 };
const AS_SVG: Detail = { sides: 10, shadowPixels: 0, sharpness: 1 };
const SOFTWARE = /swiftshader|llvmpipe|software|basic render/i;

let found: Detail | undefined;

export function detail(): Detail {
  return found ??= probed();
}

function probed(): Detail {
  const context = document.createElement("canvas").getContext("webgl2");
  if (!context) return AS_SVG;
  let name = context.getParameter(context.RENDERER);
  // Chromium and Safari tell the true name only through an extension.
  const unmasked = name.startsWith("WebKit") && context.getExtension("WEBGL_debug_renderer_info");
  if (unmasked) name = context.getParameter(unmasked.UNMASKED_RENDERER_WEBGL);
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return SOFTWARE.test(name) ? IN_SOFTWARE : WITH_A_GRAPHICS_CARD;
}

export function newRenderer(): three.WebGLRenderer | three.SVGRenderer {
  if (detail() === AS_SVG) return new three.SVGRenderer();
  // The kept picture is what gets saved or printed.
  const renderer = new three.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
  renderer.setPixelRatio(Math.min(devicePixelRatio, detail().sharpness));
  renderer.shadowMap.enabled = true;
  return renderer;
}

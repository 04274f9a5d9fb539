/** three.js with its types, which come in a package of their own. */

// @ts-types="@types/three"
export * from "three";
// @ts-types="@types/three/examples/jsm/controls/OrbitControls.d.ts"
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
// @ts-types="@types/three/examples/jsm/loaders/OBJLoader.d.ts"
export { OBJLoader } from "three/addons/loaders/OBJLoader.js";
// @ts-types="@types/three/examples/jsm/loaders/STLLoader.d.ts"
export { STLLoader } from "three/addons/loaders/STLLoader.js";
// @ts-types="@types/three/examples/jsm/loaders/VTKLoader.d.ts"
export { VTKLoader } from "three/addons/loaders/VTKLoader.js";
// @ts-types="@types/three/examples/jsm/renderers/SVGRenderer.d.ts"
export { SVGRenderer } from "three/addons/renderers/SVGRenderer.js";

/** The light and the floor, which go along with the camera. */

import type { Scene } from "../api/types.ts";
import { palette } from "../common/theme.ts";
import type { Camera } from "./camera.ts";
import { vector } from "./instant.ts";
import * as three from "./three.ts";

const UP = new three.Vector3(0, 1, 0);
const TOWARDS_THE_SUN = new three.Vector3(0.45, 1, 0.6).normalize();
const TILE = 0.5; // m

export class Stage {
  readonly world = new three.Scene();
  readonly #sun = new three.DirectionalLight("white");
  readonly #floor = new three.Group();
  readonly #tiles = new three.Group();
  readonly #ground: three.Mesh<three.BufferGeometry, three.MeshBasicMaterial>;
  readonly #shadow: three.Mesh<three.BufferGeometry, three.ShadowMaterial>;
  readonly #lines: three.GridHelper;
  readonly #fog = new three.Fog("white");
  readonly #isShaded: boolean;

  /** With no pixels for a shadow, as without WebGL, the floor is only its lines. */
  constructor(shadowPixels: number) {
    const isShaded = shadowPixels > 0;
    this.#isShaded = isShaded;
    const width = isShaded ? 80 : 6;
    const plane = new three.PlaneGeometry(width, width).rotateX(-Math.PI / 2);
    const tiled = { map: chequers(width / TILE), depthWrite: false };
    this.#ground = new three.Mesh(plane, new three.MeshBasicMaterial(tiled));
    this.#ground.renderOrder = -2;
    const patch = new three.PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
    this.#shadow = new three.Mesh(patch, new three.ShadowMaterial({ opacity: 0.22, depthWrite: false }));
    this.#shadow.receiveShadow = true;
    this.#shadow.visible = isShaded;
    this.#lines = new three.GridHelper(width, width / TILE);
    this.#lines.material.vertexColors = false;

    this.#floor.add(this.#shadow, this.#tiles.add(this.#ground, this.#lines));

    // The two renderers count light in different units.
    this.#sun.intensity = isShaded ? 1.9 : 0.6;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.set(shadowPixels, shadowPixels);
    this.#sun.shadow.radius = shadowPixels / 400;
    const sky = isShaded
      ? new three.HemisphereLight("white", "#77808f", 1.6)
      : new three.AmbientLight("#b0b0b0");
    this.world.add(sky, this.#sun, this.#sun.target, this.#floor);
    this.world.fog = this.#fog;
    this.setFloor(null, 0);
  }

  /** A model that touches no floor only casts its shadow, at the height `below`. */
  setFloor(floor: Scene["floor"], below: number): void {
    this.#floor.position.fromArray(floor?.point ?? [0, below, 0]);
    this.#floor.quaternion.setFromUnitVectors(UP, floor ? vector(floor.normal).normalize() : UP);
    this.#lines.visible = floor !== null && !this.#isShaded;
    this.#ground.visible = floor !== null && this.#isShaded;
  }

  prepare({ target, distance, halfWidth }: Camera): void {
    const { sky, floor, floorLines } = palette();
    this.world.background = new three.Color(sky);
    this.#ground.material.color.set(floor);
    this.#lines.material.color.set(floorLines);
    this.#fog.color.set(sky);
    this.#fog.near = 1.3 * distance;
    this.#fog.far = 3 * distance;

    // By whole pairs of tiles, so that the floor seems to stand still.
    this.#floor.updateMatrixWorld();
    const under = this.#floor.worldToLocal(target.clone()).setY(0);
    this.#tiles.position.copy(under).divideScalar(2 * TILE).round().multiplyScalar(2 * TILE);

    // Shadows are costly, so only the floor around what is seen takes them.
    const reach = Math.max(1.5, halfWidth);
    this.#shadow.position.copy(under);
    this.#shadow.scale.setScalar(reach);
    this.#sun.target.position.copy(target);
    this.#sun.position.copy(target).addScaledVector(TOWARDS_THE_SUN, 2 * reach);
    const lit = this.#sun.shadow.camera;
    Object.assign(lit, { left: -reach, right: reach, top: reach, bottom: -reach, far: 5 * reach });
    lit.updateProjectionMatrix();
  }
}

/** Light and slightly darker squares, so many along each side. */
function chequers(count: number): three.Texture {
  const light = [255, 255, 255, 255];
  const dark = [222, 222, 222, 255];
  const texture = new three.DataTexture(new Uint8Array([...light, ...dark, ...dark, ...light]), 2, 2);
  texture.wrapS = texture.wrapT = three.RepeatWrapping;
  texture.repeat.setScalar(count / 2);
  texture.needsUpdate = true;
  return texture;
}

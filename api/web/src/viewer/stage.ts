/** The light and the floor, which go along with the camera. */

import type { Scene } from "../api/types.ts";
import { palette } from "../common/theme.ts";
import { vector } from "./instant.ts";
import * as three from "./three.ts";

const UP = new three.Vector3(0, 1, 0);
const TOWARDS_THE_SUN = new three.Vector3(0.45, 1, 0.6).normalize();
const TILE = 0.5; // m
const SHADOW_PIXELS = 1024;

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

  /** Without WebGL nothing `isShaded`: the floor is then only its lines, and casts no shadow. */
  constructor(isShaded: boolean) {
    this.#isShaded = isShaded;
    const width = isShaded ? 80 : 6;
    const plane = new three.PlaneGeometry(width, width).rotateX(-Math.PI / 2);
    const tiled = { map: chequers(width / TILE), depthWrite: false };
    this.#ground = new three.Mesh(plane, new three.MeshBasicMaterial(tiled));
    this.#ground.renderOrder = -2;
    this.#shadow = new three.Mesh(plane, new three.ShadowMaterial({ opacity: 0.22, depthWrite: false }));
    this.#shadow.receiveShadow = true;
    this.#shadow.visible = isShaded;
    this.#lines = new three.GridHelper(width, width / TILE);
    this.#lines.material.vertexColors = false;

    this.#floor.add(this.#tiles.add(this.#ground, this.#shadow, this.#lines));

    // The two renderers count light in different units.
    this.#sun.intensity = isShaded ? 1.9 : 0.6;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.set(SHADOW_PIXELS, SHADOW_PIXELS);
    this.#sun.shadow.radius = 3;
    const sky = isShaded
      ? new three.HemisphereLight("white", "#77808f", 1.6)
      : new three.AmbientLight("#b0b0b0");
    this.world.add(sky, this.#sun, this.#sun.target, this.#floor);
    this.world.fog = this.#fog;
  }

  /** A model that touches no floor only casts its shadow, at the height `below`. */
  setFloor(floor: Scene["floor"], below: number): void {
    this.#floor.position.fromArray(floor?.point ?? [0, below, 0]);
    this.#floor.quaternion.setFromUnitVectors(UP, floor ? vector(floor.normal).normalize() : UP);
    this.#lines.visible = floor !== null && !this.#isShaded;
    this.#ground.visible = floor !== null && this.#isShaded;
  }

  /** For a camera at that `distance` from its `target`. */
  prepare(target: three.Vector3, distance: number): void {
    const { sky, floor, floorLines } = palette();
    this.world.background = new three.Color(sky);
    this.#ground.material.color.set(floor);
    this.#lines.material.color.set(floorLines);
    this.#fog.color.set(sky);
    this.#fog.near = 1.3 * distance;
    this.#fog.far = 3 * distance;

    // By whole pairs of tiles, so that the floor seems to stand still.
    this.#floor.updateMatrixWorld();
    const under = this.#floor.worldToLocal(target.clone());
    this.#tiles.position.copy(under.setY(0).divideScalar(2 * TILE).round().multiplyScalar(2 * TILE));

    const reach = Math.max(2, distance / 2);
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

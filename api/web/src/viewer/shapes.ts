/** The geometries and materials of a viewer. Each is made once, since a dragged posture asks for it often. */

import type { Solid } from "../api/types.ts";
import { vector } from "./instant.ts";
import * as three from "./three.ts";

const UP = new three.Vector3(0, 1, 0);
const MOST_SOLIDS = 2000;
const ARROW_HEAD = 4; // its length, in radii of the shaft

export class Shapes {
  /** The faces around a round shape. */
  readonly sides: number;
  readonly #sphere: three.BufferGeometry;
  readonly #rod: three.BufferGeometry;
  readonly #cone: three.BufferGeometry;
  readonly #solids = new Map<string, three.BufferGeometry>();
  readonly #materials = new Map<string, three.Material>();

  constructor(sides: number) {
    this.sides = sides;
    this.#sphere = new three.SphereGeometry(1, sides, Math.ceil(sides / 2));
    this.#rod = new three.CylinderGeometry(1, 1, 1, sides / 2).translate(0, 0.5, 0);
    this.#cone = new three.ConeGeometry(1, 1, sides / 2).translate(0, -0.5, 0);
  }

  material(colour: string, opacity = 1): three.Material {
    const key = `${colour} ${opacity}`;
    if (!this.#materials.has(key)) {
      const isClear = opacity < 1;
      const look = { color: colour, shininess: 18, opacity, transparent: isClear, depthWrite: !isClear };
      this.#materials.set(key, new three.MeshPhongMaterial(look));
    }
    return this.#materials.get(key)!;
  }

  solid(solid: Solid, material: three.Material): three.Mesh {
    const key = JSON.stringify(solid);
    if (this.#solids.size > MOST_SOLIDS) this.#forgetSolids();
    if (!this.#solids.has(key)) this.#solids.set(key, hullOf(solid, this.sides));
    const mesh = new three.Mesh(this.#solids.get(key), material);
    mesh.castShadow = true;
    return mesh;
  }

  ball(radius: number, material: three.Material): three.Mesh {
    const mesh = new three.Mesh(this.#sphere, material);
    mesh.scale.setScalar(radius);
    return mesh;
  }

  /** `stretch` puts it in its place. */
  rod(material: three.Material): three.Mesh {
    return new three.Mesh(this.#rod, material);
  }

  /** `aim` puts it in its place. */
  arrow(material: three.Material): three.Group {
    return new three.Group().add(this.rod(material), new three.Mesh(this.#cone, material));
  }

  dispose(): void {
    this.#forgetSolids();
    for (const made of [this.#sphere, this.#rod, this.#cone, ...this.#materials.values()]) made.dispose();
  }

  #forgetSolids(): void {
    for (const geometry of this.#solids.values()) geometry.dispose();
    this.#solids.clear();
  }
}

export function stretch(rod: three.Object3D, from: three.Vector3, to: three.Vector3, radius: number): void {
  const along = to.clone().sub(from);
  rod.visible = along.lengthSq() > 0;
  rod.position.copy(from);
  rod.scale.set(radius, along.length() || 1, radius);
  rod.quaternion.setFromUnitVectors(UP, rod.visible ? along.normalize() : UP);
}

export function aim(arrow: three.Group, tail: three.Vector3, tip: three.Vector3, radius: number): void {
  const [shaft, head] = arrow.children;
  const length = tail.distanceTo(tip);
  arrow.visible = length > radius;
  if (!arrow.visible) return;
  const headLength = Math.min(ARROW_HEAD * radius, length / 2);
  stretch(shaft, tail, tip.clone().lerp(tail, headLength / length), radius);
  head.position.copy(tip);
  head.quaternion.copy(shaft.quaternion);
  head.scale.set(2.2 * radius, headLength, 2.2 * radius);
}

/** In each direction n, the hull of spheres reaches c + r n on the sphere with the greatest c·n + r. */
function hullOf({ centres, radii }: Solid, sides: number): three.BufferGeometry {
  const spheres = centres.map((centre, place) => ({ centre: vector(centre), radius: radii[place] }));
  // An odd number of rings leaves one around the middle, which becomes the length of a limb.
  const hull = new three.SphereGeometry(1, sides, 2 * Math.floor(sides / 3) + 1);
  const axis = spheres.at(-1)!.centre.clone().sub(spheres[0].centre);
  if (axis.lengthSq() > 0) {
    hull.applyQuaternion(new three.Quaternion().setFromUnitVectors(UP, axis.normalize()));
  }

  const positions = hull.getAttribute("position");
  for (let vertex = 0; vertex < positions.count; vertex++) {
    const normal = new three.Vector3().fromBufferAttribute(positions, vertex);
    const reach = (sphere: (typeof spheres)[0]) => sphere.centre.dot(normal) + sphere.radius;
    const { centre, radius } = spheres.reduce((best, next) => (reach(next) > reach(best) ? next : best));
    const { x, y, z } = normal.multiplyScalar(radius).add(centre);
    positions.setXYZ(vertex, x, y, z);
  }
  hull.computeBoundingSphere();
  return hull;
}

/** One scene as three.js objects, which can be put at any time of its movement. */

import type { BoneMesh, Position, Scene } from "../api/types.ts";
import { BLUE, ORANGE } from "../common/theme.ts";
import { boneFiles } from "./bone_files.ts";
import { Instant, vector } from "./instant.ts";
import { Muscles } from "./muscles.ts";
import { Props } from "./props.ts";
import { aim, type Shapes, stretch } from "./shapes.ts";
import * as three from "./three.ts";

const LIMB = "#c3cedd";
const LEFT_LIMB = "#9fadc2"; // darker, so that the legs can be told apart from the side
const BONE = "#ece3cf";
const FORCE = "#16a34a";
const FORCE_RADIUS = 0.007;
const MARKER_RADIUS = 0.011;
const ROD_RADIUS = 0.005;

export type Layer = "muscles" | "forces" | "markers";

export interface Look {
  hidden: Layer[];
  /** The muscles that stand out. */
  chosen: string[];
}

export class Actor {
  readonly group = new three.Group();
  readonly scene: Scene;
  readonly bodies: three.Group[];
  readonly muscles: Muscles | undefined;
  readonly #shapes: Shapes;
  readonly #props: Props;
  readonly #movers: ((instant: Instant, look: Look) => void)[] = [];

  /** With a `tint` it is a ghost, to be laid over another. */
  constructor(scene: Scene, shapes: Shapes, tint?: string) {
    this.scene = scene;
    this.#shapes = shapes;
    this.bodies = scene.bodies.map((body) => this.#addBody(body, tint));
    this.#props = new Props(scene, shapes);
    this.group.add(this.#props.group);
    this.#addArrows(tint ?? FORCE);
    if (tint) return;
    this.#addMarkers();
    this.#addRods();
    if (scene.muscles.length) {
      this.muscles = new Muscles(scene.muscles, shapes.sides);
      this.group.add(this.muscles.mesh);
    }
  }

  pose(time: number, look: Look): void {
    const instant = new Instant(this.scene.times, time);
    for (const move of this.#movers) move(instant, look);
    if (!this.muscles) return;
    this.muscles.mesh.visible = !look.hidden.includes("muscles");
    if (this.muscles.mesh.visible) this.muscles.pose(instant, look.chosen);
  }

  /** How far over the ground the body has travelled by then. */
  travelled(time: number): three.Vector3 {
    const { times, follow } = this.scene;
    return follow ? new Instant(times, time).point(follow).setY(0) : new three.Vector3();
  }

  /** The box around all that is drawn at a time, other than arrows. */
  extent(time: number): three.Box3 {
    const { times, bodies, markers, targets, props } = this.scene;
    const instant = new Instant(times, time);
    const box = new three.Box3();
    const take = (centre: three.Vector3, radius: number) =>
      box.union(new three.Sphere(centre, radius).getBoundingBox(new three.Box3()));
    for (const { solids, meshes, positions, rotations } of bodies) {
      const located = (point: Position) =>
        vector(point).applyQuaternion(instant.rotation(rotations)).add(instant.point(positions));
      for (const corner of meshes.flatMap(cornersOf)) box.expandByPoint(located(corner));
      for (const { centres, radii } of solids) {
        centres.forEach((centre, k) => take(located(centre), radii[k]));
      }
    }
    for (const { measured } of markers) {
      const point = instant.recorded(measured);
      if (point) take(point, MARKER_RADIUS);
    }
    for (const { centre, radius } of targets) take(vector(centre), radius);
    for (const { points, radius } of props) points.forEach((point) => take(vector(point), radius));
    return box;
  }

  dispose(): void {
    this.group.removeFromParent();
    this.muscles?.dispose();
    this.#props.dispose();
  }

  #addBody(body: Scene["bodies"][0], tint?: string): three.Group {
    const group = new three.Group();
    group.name = body.name;
    const material = (colour: string) => this.#shapes.material(tint ?? colour, tint ? 0.55 : 1);
    for (const { file, scale, position, rotation } of body.meshes) {
      const geometry = boneFiles.geometryOf(file);
      if (!geometry) continue;
      const mesh = new three.Mesh(geometry, material(BONE));
      mesh.scale.fromArray(scale);
      mesh.position.fromArray(position);
      mesh.quaternion.fromArray(rotation).normalize();
      mesh.castShadow = true;
      group.add(mesh);
    }
    const flesh = material(/_l$/i.test(body.name) ? LEFT_LIMB : LIMB);
    if (!group.children.length) body.solids.forEach((solid) => group.add(this.#shapes.solid(solid, flesh)));
    this.#add(group, (instant) => {
      group.position.copy(instant.point(body.positions));
      group.quaternion.copy(instant.rotation(body.rotations));
    });
    return group;
  }

  #addRods(): void {
    for (const [from, to] of this.scene.rods) {
      const rod = this.#shapes.rod(this.#shapes.material(LEFT_LIMB));
      this.#add(rod, (instant) => stretch(rod, instant.point(from), instant.point(to), ROD_RADIUS));
    }
  }

  #addArrows(colour: string): void {
    for (const [tail, tip] of this.scene.forces) {
      const arrow = this.#shapes.arrow(this.#shapes.material(colour));
      this.#add(arrow, (instant, { hidden }) => {
        aim(arrow, instant.point(tail), instant.point(tip), FORCE_RADIUS);
        arrow.visible &&= !hidden.includes("forces");
      });
    }
  }

  #addMarkers(): void {
    for (const { placed, measured } of this.scene.markers) {
      for (const [track, colour] of [[placed, BLUE], [measured, ORANGE]] as const) {
        if (!track.length) continue;
        const ball = this.#shapes.ball(MARKER_RADIUS, this.#shapes.material(colour));
        this.#add(ball, (instant, { hidden }) => {
          const point = instant.recorded(track);
          ball.visible = point !== undefined && !hidden.includes("markers");
          if (point) ball.position.copy(point);
        });
      }
    }
  }

  #add(object: three.Object3D, move: (instant: Instant, look: Look) => void): void {
    this.group.add(object);
    this.#movers.push(move);
  }
}

/** Two opposite ones of the box around a bone, in its body's frame, if its file is at hand. */
function cornersOf({ file, scale, position, rotation }: BoneMesh): Position[] {
  const bounds = boneFiles.geometryOf(file)?.boundingBox;
  if (!bounds) return [];
  const inBody = new three.Matrix4().compose(
    vector(position),
    new three.Quaternion().fromArray(rotation),
    vector(scale),
  );
  const { min, max } = bounds.clone().applyMatrix4(inBody);
  return [min.toArray(), max.toArray()];
}

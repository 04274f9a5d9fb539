/** What stands still beside the body: plates, targets, and a posture's supports, loads and marks. */

import type { Position, Prop, Scene } from "../api/types.ts";
import { vector } from "./instant.ts";
import { aim, type Shapes, stretch } from "./shapes.ts";
import * as three from "./three.ts";

const TARGET = "#f59e0b";
const PLATE = "#64748b";
const LINE_RADIUS = 0.003;
const LEG_RADIUS = 0.012;
const ARROW_RADIUS = 0.008;
const RING_RADIUS = 0.04;
const ABOVE_THE_FLOOR = 0.002; // m, or a plate would flicker in it

export class Props {
  readonly group = new three.Group();
  readonly #shapes: Shapes;
  readonly #own: { dispose(): void }[] = [];

  constructor(scene: Scene, shapes: Shapes) {
    this.#shapes = shapes;
    for (const prop of scene.props) this.#addProp(prop);
    for (const corners of scene.plates) {
      this.#addSurface(corners.map(([x, y, z]) => [x, y + ABOVE_THE_FLOOR, z]), PLATE, 0.45);
    }
    for (const { centre, radius, trail } of scene.targets) {
      this.#addBall(centre, radius, shapes.material(TARGET, 0.55));
      this.#addTrail(trail);
    }
  }

  dispose(): void {
    for (const made of this.#own) made.dispose();
  }

  /** A label is left to the page, which writes it as text. */
  #addProp({ shape, points, colour, radius, opacity }: Prop): void {
    if (shape === "label") return;
    const shapes = this.#shapes;
    const material = shapes.material(colour || "#a9b8cc");
    const [first, second] = points.map(vector);
    if (shape === "ring") {
      const glow = shapes.material(colour, 0.5);
      glow.depthTest = false; // its joint lies inside the body
      this.#addBall(points[0], RING_RADIUS, glow);
    } else if (shape === "surface" && points.length > 2) {
      this.#addSurface(points, colour, Math.min(1, 1.7 * opacity));
    } else if (shape === "arrow") {
      const arrow = shapes.arrow(material);
      aim(arrow, first, second, ARROW_RADIUS);
      this.group.add(arrow);
    } else {
      const rod = shapes.rod(material);
      stretch(rod, first, second, { capsule: radius, line: LINE_RADIUS, surface: LEG_RADIUS }[shape]);
      rod.castShadow = true;
      this.group.add(rod);
      if (shape === "capsule") points.forEach((end) => this.#addBall(end, radius, material));
    }
  }

  #addBall(centre: Position, radius: number, material: three.Material): void {
    const ball = this.#shapes.ball(radius, material);
    ball.position.fromArray(centre);
    ball.castShadow = !material.transparent;
    this.group.add(ball);
  }

  /** With a face to each side, and an edge that shows when it is seen along its plane. */
  #addSurface(corners: Position[], colour: string, opacity: number): void {
    const [a, b, c, d] = corners.map(vector);
    const geometry = new three.BufferGeometry().setFromPoints([a, b, c, a, c, d, c, b, a, d, c, a]);
    geometry.computeVertexNormals();
    this.#own.push(geometry);
    this.group.add(new three.Mesh(geometry, this.#shapes.material(colour, opacity)));
    for (const [from, to] of [[a, b], [b, c], [c, d], [d, a]]) {
      const edge = this.#shapes.rod(this.#shapes.material(colour));
      stretch(edge, from, to, 2 * LINE_RADIUS);
      this.group.add(edge);
    }
  }

  #addTrail(trail: Position[]): void {
    const geometry = new three.BufferGeometry().setFromPoints(trail.map(vector));
    const material = new three.LineBasicMaterial({ color: TARGET });
    this.#own.push(geometry, material);
    this.group.add(new three.Line(geometry, material));
  }
}

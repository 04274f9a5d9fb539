// The body as capsules that can be clicked, and its effectors' targets as handles that can be dragged.

const PIECES = 3; // of a capsule, so that one limb can pass both before and behind another
const KEY_STEP = 0.02; // metres
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const plus = (a, b, factor = 1) => a.map((value, axis) => value + factor * b[axis]);

/** `grab(point)` makes and returns an effector. `move(effector, target)` and `remove(effector)` change one. */
export function postureFigure(svg, { grab, move, remove }) {
  const [floor, flesh, marks, handles] = ["path", "g", "g", "g"].map((tag) => addShape(svg, tag, { "stroke-linecap": "round", fill: "none" }));
  const circles = new Map();
  let [shown, middle, scale, dragged] = [null, null, 1, null];
  svg.setAttribute("viewBox", "-500 -500 1000 1000");
  svg.setAttribute("role", "group");
  flesh.setAttribute("class", "flesh");

  const turned = orbit(svg, () => draw(shown), { yaw: -1, pitch: 0.15 });
  const project = (point) => turned(plus(point, middle, -1).map((value) => value * scale));
  // The view only turns, so its transpose leads back.
  const unproject = (seen) => [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((axis, k) => middle[k] + turned(axis).reduce((sum, value, j) => sum + value * seen[j], 0) / scale);
  const path = (points) => "M" + points.map((point) => project(point).slice(0, 2)).join("L");
  const pointer = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [x, y];
  };

  function hold(event, effector) {
    event.preventDefault();
    event.stopPropagation();
    svg.setPointerCapture(event.pointerId);
    dragged = { effector, offset: plus(project(effector.wanted), [...pointer(event), 0], -1) };
    circles.get(effector)?.focus();
  }

  /** The point of a capsule's near side that lies under the pointer. */
  function touched(event, ends, radius) {
    const [[x, y], [a, b]] = [pointer(event), ends.map(project)];
    const along = plus(b, a, -1);
    const share = Math.max(0, Math.min(1, ((x - a[0]) * along[0] + (y - a[1]) * along[1]) / (along[0] ** 2 + along[1] ** 2 || 1)));
    const axis = plus(a, along, share);
    return unproject([x, y, axis[2] + Math.sqrt(Math.max(0, (radius * scale) ** 2 - (x - axis[0]) ** 2 - (y - axis[1]) ** 2))]);
  }

  function drawFlesh({ capsules, eye }) {
    const nose = eye ? [{ ends: [eye[0], plus(eye[0], eye[1], 0.012)], radius: 0.014, body: "" }] : [];
    const layers = [...capsules, ...nose].flatMap(({ ends: [from, to], radius, body }) =>
      Array.from({ length: PIECES }, (_, k) => {
        const ends = [k, k + 1].map((step) => plus(from, plus(to, from, -1), step / PIECES));
        const depth = (project(ends[0])[2] + project(ends[1])[2]) / (2 * scale) + radius;
        const colour = `hsl(212 35% ${Math.max(55, Math.min(88, 72 + 40 * depth))}%)`;
        return [{ ends, radius, body, depth: depth - 0.06, colour: "#334155", edge: 4 }, { ends, radius, body, depth, colour, edge: 0 }];
      }).flat(),
    );
    layers.sort((a, b) => a.depth - b.depth);
    while (flesh.children.length > layers.length) flesh.lastChild.remove();
    layers.forEach(({ ends, radius, body, colour, edge }, k) => {
      const shape = flesh.children[k] ?? addShape(flesh, "path", {});
      for (const [name, value] of Object.entries({ d: path(ends), stroke: colour, "stroke-width": 2 * radius * scale + edge, "data-body": body })) shape.setAttribute(name, value);
      shape.onpointerdown = (event) => event.button === 0 && hold(event, grab(touched(event, ends, radius)));
    });
  }

  function handleOf(effector) {
    const circle = addShape(handles, "circle", { class: "handle", r: 13, stroke: "white", "stroke-width": 4, tabindex: 0, role: "button" });
    circle.onpointerdown = (event) => hold(event, effector);
    circle.onkeydown = (event) => {
      if (event.key === "Delete" || event.key === "Backspace") remove(effector);
      else if (event.key in ARROWS) move(effector, unproject(plus(project(effector.wanted), [...ARROWS[event.key], 0], KEY_STEP * scale)));
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    return circles.set(effector, circle).get(effector);
  }

  function draw(state) {
    if (!(shown = state)?.figure) return;
    const { figure, effectors, lookAt } = state;
    if (!middle) {
      const points = figure.capsules.flatMap(({ ends }) => ends);
      const [low, high] = [Math.min, Math.max].map((pick) => [0, 1, 2].map((axis) => (points.length ? pick(...points.map((point) => point[axis])) : 0)));
      const size = Math.max(0.2, ...plus(high, low, -1));
      [middle, scale] = [plus(plus(low, plus(high, low, -1), 0.5), [0, 0.08 * size, 0]), 720 / size];
      floor.dataset.height = Math.min(0, low[1]);
    }
    floor.setAttribute("d", floorLines([0, 0, 0], () => Number(floor.dataset.height)).map(path).join(""));
    floor.setAttribute("stroke", "#cbd5e1");
    drawFlesh(figure);
    const dashed = (points, stroke) => addShape(marks, "path", { d: path(points), stroke, "stroke-width": 3, "stroke-dasharray": "8 8", "pointer-events": "none" });
    marks.replaceChildren();
    if (lookAt && figure.eye) dashed([figure.eye[0], lookAt], "#2563eb");
    for (const [effector, circle] of circles) if (!effectors.includes(effector)) (circle.remove(), circles.delete(effector));
    for (const effector of effectors) {
      const [circle, [cx, cy]] = [circles.get(effector) ?? handleOf(effector), project(effector.wanted)];
      const fill = effector.found?.reached === false ? "#dc2626" : "#16a34a";
      for (const [name, value] of Object.entries({ cx, cy, fill, "aria-label": `Target of ${effector.found?.name ?? "a new point"}` })) circle.setAttribute(name, value);
      if (effector.found) dashed([effector.found.position, effector.wanted], fill);
    }
  }

  svg.addEventListener("pointermove", (event) => dragged && move(dragged.effector, unproject(plus([...pointer(event), 0], dragged.offset))));
  svg.addEventListener("lostpointercapture", () => (dragged = null));
  return { draw, refit: () => (middle = null) };
}

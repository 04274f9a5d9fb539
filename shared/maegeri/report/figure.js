"use strict";

function addShape(svg, tag, attributes, title) {
  const element = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (title) element.appendChild(document.createElementNS(svg.namespaceURI, "title")).textContent = title;
  return element;
}

/** Lets the pointer and the arrow keys turn the view. Returns the map to [right, down, towards the viewer]. */
function orbit(svg, redraw, home, kept = {}) {
  let { yaw, pitch } = { ...home, ...kept };
  let last = null;
  const turn = (across, down) => {
    [kept.yaw, kept.pitch] = [yaw, pitch] = [yaw + across, pitch + down];
    redraw();
  };
  const reset = () => turn(home.yaw - yaw, home.pitch - pitch);
  svg.tabIndex = 0;
  svg.addEventListener("pointerdown", (event) => (last = event.defaultPrevented ? null : event));
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) last = null;
    if (!last) return;
    turn((event.clientX - last.clientX) / 100, (event.clientY - last.clientY) / 100);
    last = event;
  });
  svg.addEventListener("dblclick", reset);
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1] }[event.key];
    if (event.key === "Home") reset();
    else if (step) turn(...step);
    else return;
    event.preventDefault();
  });
  return ([x, y, z]) => {
    const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
    return [x * Math.cos(yaw) + z * Math.sin(yaw), depth * Math.sin(pitch) - y * Math.cos(pitch), depth * Math.cos(pitch) + y * Math.sin(pitch)];
  };
}

/** A grid of quarter metres around a point, fixed to the floor so that it shows the body's progress. */
function floorLines([x, , z], height) {
  const at = (x, z) => [x, height(x, z), z];
  const nearest = (value, count) => (Math.round(value * 4) + count) / 4;
  const across = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((k) => [at(nearest(x, k), z - 0.5), at(nearest(x, k), z + 0.5)]);
  return [...across, ...[-0.5, 0, 0.5].map((side) => [at(x - 1.15, z + side), at(x + 1.15, z + side)])];
}

/** Draws a scene (see scene.py) into an <svg>, and returns the function that shows it at a time. */
function drawFigure(svg, scene, keptTurn) {
  const frames = scene.times.length;
  const GHOSTS = scene.markers.length || scene.floor ? 0 : 12;
  const view = { frame: 0 };

  const add = (...parts) => addShape(svg, ...parts);

  // The picture holds the whole movement. Over a floor, the camera goes along with the centre of mass.
  const forces = scene.forces ?? [];
  const floorHeight = (x, z) => {
    const { point, normal } = scene.floor;
    return point[1] - ((x - point[0]) * normal[0] + (z - point[2]) * normal[2]) / (normal[1] || 1);
  };
  const camera = scene.times.map((_, frame) => {
    const [x, , z] = scene.follow?.[frame] ?? [];
    return scene.follow ? [x, floorHeight(x, z), z] : [0, 0, 0];
  });
  const less = (a, b) => a.map((value, axis) => value - b[axis]);
  const everywhere = [
    ...[...scene.bones.flat(), ...scene.muscles.flatMap((muscle) => muscle.line), ...scene.markers.map((marker) => marker.placed)]
      .flatMap((track) => track.map((point, frame) => less(point, camera[frame]))),
    ...scene.targets.flatMap(({ centre, radius }) => [-radius, radius].map((r) => less(centre, camera[0]).map((value) => value + r))),
  ];
  const extreme = (pick) => [0, 1, 2].map((axis) => everywhere.reduce((most, point) => pick(most, point[axis]), everywhere[0][axis]));
  const [low, high] = [extreme(Math.min), extreme(Math.max)];
  const middle = low.map((value, axis) => (value + high[axis]) / 2);
  const scale = 880 / Math.max(0.05, ...high.map((value, axis) => value - low[axis]));
  svg.setAttribute("viewBox", "-500 -500 1000 1000");

  const turned = orbit(svg, draw, { yaw: scene.yaw ?? 0, pitch: scene.plates ? 0.2 : scene.floor ? 0.08 : 0 }, keptTurn);
  const project = (point) => turned(less(less(point, camera[view.frame]), middle).map((value) => value * scale)).slice(0, 2);
  const path = (points) => "M" + points.map(project).join("L");
  const bonesAt = (frame) => scene.bones.map((line) => path(line.map((point) => point[frame]))).join("");
  const colour = (activation) => `color-mix(in oklab, #dc2626 ${Math.round(100 * Math.sqrt(Math.max(0, activation)))}%, #93c5fd)`;

  const stroke = { fill: "none", "stroke-linecap": "round", "stroke-linejoin": "round" };
  const floor = add("path", { ...stroke, class: "floor", stroke: "#cbd5e1", "stroke-width": 3 });
  const plates = add("path", { ...stroke, class: "plates", fill: "#16a34a22", stroke: "#16a34a", "stroke-width": 3 }, "force plates");
  const ghosts = add("path", { ...stroke, stroke: "#e2e8f0", "stroke-width": 8 });
  const trails = scene.targets.map(() => add("path", { ...stroke, stroke: "#16a34a", "stroke-width": 3, "stroke-dasharray": "1 9" }));
  const targets = scene.targets.map(({ radius }) =>
    add("circle", { class: "target", r: radius * scale, fill: "#16a34a33", stroke: "#16a34a", "stroke-width": 3 }, "target"),
  );
  const bones = add("path", { ...stroke, class: "bones", stroke: "#334155", "stroke-width": 15 });
  const joints = add("path", { ...stroke, stroke: "#f8fafc", "stroke-width": 7 });
  const muscles = scene.muscles.map(({ name }) => add("path", { ...stroke, class: "muscle", "stroke-width": 8, opacity: 0.9 }, name));
  const arrows = add("path", { ...stroke, class: "forces", stroke: "#16a34a", "stroke-width": 7 }, "forces from the floor and pushes");
  const misses = add("path", { ...stroke, stroke: "#ea580c", "stroke-width": 3 });
  const placed = add("path", { ...stroke, class: "placed", stroke: "#2563eb", "stroke-width": 9 });
  const measured = scene.markers.map(({ name }) => add("path", { ...stroke, class: "measured", stroke: "#ea580c", "stroke-width": 12 }, name));

  function draw() {
    const frame = view.frame;
    const earlier = Array.from({ length: GHOSTS }, (_, k) => Math.round((k * (frames - 1)) / GHOSTS));
    ghosts.setAttribute("d", earlier.filter((ghost) => ghost < frame).map(bonesAt).join(""));
    if (scene.floor) floor.setAttribute("d", floorLines(camera[frame], floorHeight).map(path).join(""));
    plates.setAttribute("d", (scene.plates ?? []).map((corners) => path(corners) + "Z").join(""));
    const acting = forces.map((line) => line.map((point) => point[frame])).filter(([from, to]) => Math.hypot(...less(to, from)) > 0.005);
    arrows.setAttribute("d", acting.map(path).join(""));
    bones.setAttribute("d", bonesAt(frame));
    joints.setAttribute("d", scene.bones.map(([joint]) => path([joint[frame], joint[frame]])).join(""));
    scene.targets.forEach(({ centre, trail }, index) => {
      const [x, y] = project(centre);
      targets[index].setAttribute("transform", `translate(${x} ${y})`);
      trails[index].setAttribute("d", path(trail.slice(0, frame + 1)));
    });
    const dot = (point) => (point ? path([point, point]) : "");
    const seen = scene.markers.filter((marker) => marker.measured[frame]);
    misses.setAttribute("d", seen.map((marker) => path([marker.placed[frame], marker.measured[frame]])).join(""));
    placed.setAttribute("d", scene.markers.map((marker) => dot(marker.placed[frame])).join(""));
    scene.markers.forEach((marker, index) => measured[index].setAttribute("d", dot(marker.measured[frame])));
    scene.muscles.forEach(({ line, activation }, index) => {
      muscles[index].setAttribute("d", path(line.map((point) => point[frame])));
      muscles[index].style.stroke = colour(activation[frame]);
    });
  }

  return function showAt(time) {
    const fraction = (time - scene.times[0]) / (scene.times.at(-1) - scene.times[0] || 1);
    view.frame = Math.max(0, Math.min(frames - 1, Math.round(fraction * (frames - 1))));
    draw();
  };
}

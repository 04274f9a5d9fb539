"use strict";

/** Draws a scene (see scene.py) into an <svg>, and returns the function that shows it at a time. */
function drawFigure(svg, scene) {
  const frames = scene.times.length;
  const GHOSTS = scene.markers.length ? 0 : 12;
  const view = { yaw: 0, pitch: 0, frame: 0 };

  function add(tag, attributes, title) {
    const element = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    if (title) element.appendChild(document.createElementNS(svg.namespaceURI, "title")).textContent = title;
    return element;
  }

  // The picture holds the whole movement, so the camera never has to follow it.
  const everywhere = [
    ...scene.bones.flat(2),
    ...scene.muscles.flatMap((muscle) => muscle.line.flat()),
    ...scene.markers.flatMap((marker) => marker.placed),
    ...scene.targets.flatMap(({ centre, radius }) => [-radius, radius].map((r) => centre.map((value) => value + r))),
  ];
  const extreme = (pick) => [0, 1, 2].map((axis) => everywhere.reduce((most, point) => pick(most, point[axis]), everywhere[0][axis]));
  const [low, high] = [extreme(Math.min), extreme(Math.max)];
  const middle = low.map((value, axis) => (value + high[axis]) / 2);
  const scale = 880 / Math.max(0.05, ...high.map((value, axis) => value - low[axis]));
  svg.setAttribute("viewBox", "-500 -500 1000 1000");

  function project(point) {
    const [x, y, z] = point.map((value, axis) => (value - middle[axis]) * scale);
    const depth = z * Math.cos(view.yaw) - x * Math.sin(view.yaw);
    return [x * Math.cos(view.yaw) + z * Math.sin(view.yaw), depth * Math.sin(view.pitch) - y * Math.cos(view.pitch)];
  }
  const path = (points) => "M" + points.map(project).join("L");
  const bonesAt = (frame) => scene.bones.map((line) => path(line.map((point) => point[frame]))).join("");
  const colour = (activation) => `color-mix(in oklab, #dc2626 ${Math.round(100 * Math.sqrt(Math.max(0, activation)))}%, #93c5fd)`;

  const stroke = { fill: "none", "stroke-linecap": "round", "stroke-linejoin": "round" };
  const ghosts = add("path", { ...stroke, stroke: "#e2e8f0", "stroke-width": 8 });
  const trails = scene.targets.map(() => add("path", { ...stroke, stroke: "#16a34a", "stroke-width": 3, "stroke-dasharray": "1 9" }));
  const targets = scene.targets.map(({ radius }) =>
    add("circle", { class: "target", r: radius * scale, fill: "#16a34a33", stroke: "#16a34a", "stroke-width": 3 }, "target"),
  );
  const bones = add("path", { ...stroke, class: "bones", stroke: "#334155", "stroke-width": 15 });
  const joints = add("path", { ...stroke, stroke: "#f8fafc", "stroke-width": 7 });
  const muscles = scene.muscles.map(({ name }) => add("path", { ...stroke, class: "muscle", "stroke-width": 8, opacity: 0.9 }, name));
  const misses = add("path", { ...stroke, stroke: "#ea580c", "stroke-width": 3 });
  const placed = add("path", { ...stroke, class: "placed", stroke: "#2563eb", "stroke-width": 9 });
  const measured = scene.markers.map(({ name }) => add("path", { ...stroke, class: "measured", stroke: "#ea580c", "stroke-width": 12 }, name));

  function draw() {
    const frame = view.frame;
    const earlier = Array.from({ length: GHOSTS }, (_, k) => Math.round((k * (frames - 1)) / GHOSTS));
    ghosts.setAttribute("d", earlier.filter((ghost) => ghost < frame).map(bonesAt).join(""));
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

  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    view.yaw += event.movementX / 100;
    view.pitch += event.movementY / 100;
    draw();
  });
  svg.addEventListener("dblclick", () => {
    view.yaw = view.pitch = 0;
    draw();
  });

  return function showAt(time) {
    const fraction = (time - scene.times[0]) / (scene.times.at(-1) - scene.times[0] || 1);
    view.frame = Math.max(0, Math.min(frames - 1, Math.round(fraction * (frames - 1))));
    draw();
  };
}

"use strict";

const { scene, motionFigures, otherFigures } = JSON.parse(document.getElementById("figures").textContent);

function drawPlots(section, figures) {
  return figures.map((figure) => {
    section.appendChild(document.createElement("h2")).textContent = figure.title;
    const plot = section.appendChild(document.createElement("div"));
    plot.className = "plot";
    plot.style.height = figure.layout.height + "px";
    Plotly.newPlot(plot, figure.data, figure.layout, { responsive: true, displaylogo: false, showSendToCloud: false });
    return plot;
  });
}

const curves = drawPlots(document.getElementById("curves"), motionFigures);
drawPlots(document.getElementById("others"), otherFigures);

const [slider, button, speed, clock] = ["time", "play", "speed", "clock"].map((id) => document.getElementById(id));
const showFigureAt = drawFigure(document.getElementById("figure"), scene);
const cursors = curves.map((plot) => Object.assign(plot.appendChild(document.createElement("div")), { className: "cursor" }));
const [start, end] = [scene.times[0], scene.times.at(-1)];
let time = scene.moment;
let playing = false;

function show() {
  slider.value = time;
  clock.textContent = time.toFixed(3) + " s";
  showFigureAt(time);
  curves.forEach((plot, index) => {
    const { margin, xaxis } = plot.layout;
    const fraction = (time - xaxis.range[0]) / (xaxis.range[1] - xaxis.range[0]);
    cursors[index].hidden = fraction < 0 || fraction > 1;
    cursors[index].style.inset = `${margin.t}px auto ${margin.b}px ${margin.l + fraction * (plot.clientWidth - margin.l - margin.r)}px`;
  });
}

function setPlaying(wanted) {
  playing = wanted;
  button.textContent = playing ? "Pause" : "Play";
}

let lastTick;
function tick(now) {
  if (playing) {
    time += (speed.value * (now - (lastTick ?? now))) / 1000;
    if (time > end) time = start;
    show();
  }
  lastTick = now;
  requestAnimationFrame(tick);
}

[slider.min, slider.max] = [start, end];
slider.addEventListener("input", () => {
  setPlaying(false);
  time = Number(slider.value);
  show();
});
button.addEventListener("click", () => setPlaying(!playing));
curves.forEach((plot) => plot.on("plotly_relayout", show));
show();
requestAnimationFrame(tick);
// It rests for a moment on the contact or the final pose before it starts to play.
if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
  const timer = setTimeout(() => setPlaying(true), 1500);
  for (const control of [slider, button]) control.addEventListener("focus", () => clearTimeout(timer));
}

// Small helpers for elements, numbers and canvases.

const INK = "#1d2129";
const SOFT = "#5c6470";
const RED = "#c4001d";
const FONT = "system-ui, sans-serif";

const byId = (id) => document.getElementById(id);
const cloned = (id) => byId(id).content.cloneNode(true);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Rewriting the same text would cost a layout, and could swallow a click. */
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const digits = (value) => (value >= 999.5 ? Math.round(value) : Number(value.toPrecision(3)));

function percent(share) {
  if (share === null) return "–";
  return share > 0 && share < 1e-6 ? "<0.0001%" : `${digits(100 * share)}%`;
}

function duration(seconds) {
  if (seconds === null) return "–";
  const [factor, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${digits(seconds * factor)} ${unit}`;
}

/** A time on a run's clock: "62.5 s", or "4 h 36 min". */
function moment(seconds, decimals = 0) {
  if (seconds <= 1000) return `${seconds.toFixed(decimals)} s`;
  const days = seconds >= 3 * 86400 ? [["d", 86400]] : [];
  let rest = Math.round(seconds);
  const parts = [...days, ["h", 3600], ["min", 60], ["s", 1]].map(([unit, size]) => {
    const whole = Math.floor(rest / size);
    rest -= whole * size;
    return whole && `${whole} ${unit}`;
  });
  return parts.filter(Boolean).slice(0, 2).join(" ");
}

/** Fit a canvas to a box and the screen's pixels, and clear it. */
function blank(canvas, box = canvas) {
  const { clientWidth: width, clientHeight: height } = box;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineJoin = "round";
  return { pen, width, height };
}

function trace(pen, points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
}

function stroke(pen, colour, width, ...points) {
  trace(pen, points);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

function disc(pen, [x, y], radius, fill, edge, width) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: width });
  pen.fill();
  pen.stroke();
}

/** Text with a white rim, which can be read over anything. */
function label(pen, text, x, y, colour, widest = undefined) {
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3, fillStyle: colour });
  pen.strokeText(text, x, y, widest);
  pen.fillText(text, x, y, widest);
}

// The replay's controls: the time slider, the chart beneath the maps, and routers' tables.

const FRAMES_PER_SECOND = 4;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Unpack an array that is stored as each frame's difference from the one before. */
async function unpack(text, frames) {
  const values = await inflate(text);
  const size = values.length / frames;
  for (let at = size; at < values.length; at++) values[at] += values[at - size];
  return (frame) => values.subarray(frame * size, (frame + 1) * size);
}

async function decode(run, data) {
  const arcs = data.source.length;
  const packed = [run.load, run.working, run.trails];
  const [load, working, rows] = await Promise.all(packed.map((text) => unpack(text, data.frames)));
  const trails = (frame, row) => rows(frame).subarray(row * arcs, (row + 1) * arcs);
  return { ...run, load, working, trails };
}

const digits = (value) => (value >= 999.5 ? Math.round(value) : Number(value.toPrecision(3)));
const percent = (share) => (share === null ? "–" : `${digits(100 * share)}%`);

function duration(seconds) {
  if (seconds === null) return "–";
  const [factor, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${digits(seconds * factor)} ${unit}`;
}

/** One protocol's half of the replay. */
class Side {
  constructor(replay, index) {
    const { data, runs } = replay;
    const node = byId("side").content.firstElementChild.cloneNode(true);
    const find = (selector) => node.querySelector(selector);
    Object.assign(this, { replay, find, map: new NetworkMap(find("canvas"), data) });
    find("select").append(...runs.map((run, at) => new Option(run.label, at, false, at === index)));
    find("select").onchange = () => replay.show({});
    const { canvas } = this.map;
    canvas.onclick = (event) => replay.show({ router: this.map.routerAt(event) });
    canvas.onmouseleave = () => replay.show({ hovered: null });
    canvas.onmousemove = (event) => {
      const hovered = this.map.routerAt(event);
      canvas.style.cursor = hovered === null ? "" : "pointer";
      if (hovered !== replay.view.hovered) replay.show({ hovered });
    };
    byId("sides").append(node);
  }

  get run() {
    return this.replay.runs[this.find("select").value];
  }

  draw(view) {
    const { run, find } = this;
    this.map.draw(run, view);
    find(".dot").style.background = run.colour;
    find("output").value = `delay ${duration(run.delay[view.frame])} · loss ${percent(run.loss[view.frame])}`;
    find(".router").hidden = view.router === null;
    const shown = [run.label, view.frame, view.router, view.destination].join();
    if (view.router !== null && shown !== this.shown) this.tabulate(view);
    this.shown = shown;
  }

  /** The picked router's table: a row for each destination and a column for each port. */
  tabulate({ frame, router, destination }) {
    const { run, replay, find } = this;
    const { names, source, target, watched } = replay.data;
    const ports = [...source.keys()].filter((arc) => source[arc] === router);
    const heading = (text) => element("th", { className: "label" }, text);
    const [load, working] = [run.load(frame), run.working(frame)];
    const neighbours = ports.map((arc) => element("th", {}, `via ${names[target[arc]]}`));
    const loads = ports.map((arc) => element("th", {}, working[arc] ? `${load[arc]}%` : "down"));
    const row = (at) => {
      const shares = run.trails(frame, at);
      const cells = ports.map((arc) => {
        const tint = Math.round(0.4 * shares[arc]).toString(16).padStart(2, "0");
        const text = shares[arc] ? `${Math.round(shares[arc] / 2.55) || "<1"}%` : "·";
        return element("td", { style: `background: ${run.colour}${tint}` }, text);
      });
      const onpointerdown = () => replay.show({ destination: at });
      const className = at === destination ? "chosen" : "";
      return element("tr", { className, onpointerdown }, heading(`to ${names[watched[at]]}`), ...cells);
    };
    const rows = [destination, ...replay.byName.filter((at) => at !== destination)];
    find("h3").textContent = `Table of ${names[router]}`;
    find("thead").replaceChildren(
      element("tr", {}, heading("port"), ...neighbours),
      element("tr", {}, heading("link load"), ...loads),
    );
    find("tbody").replaceChildren(...rows.filter((at) => watched[at] !== router).map(row));
  }
}

class Replay {
  constructor(data, runs) {
    const { names, watched } = data;
    const compare = new Intl.Collator(undefined, { numeric: true }).compare;
    const byName = [...watched.keys()].sort((a, b) => compare(names[watched[a]], names[watched[b]]));
    Object.assign(this, { data, runs, byName });
    this.view = { load: true, trails: true, ants: true, router: null, hovered: null, playing: false };
    this.sides = runs.slice(0, 2).map((_, index) => new Side(this, index));
    this.connect();
    this.show({ position: data.start, destination: data.destination });
  }

  connect() {
    const { names, watched, frames, scale } = this.data;
    for (const layer of ["load", "trails", "ants"]) {
      byId(layer).onchange = ({ target }) => this.show({ [layer]: target.checked });
    }
    byId("destination").append(...this.byName.map((at) => new Option(names[watched[at]], at)));
    byId("destination").onchange = ({ target }) => this.show({ destination: Number(target.value) });
    byId("scale").style.background = `linear-gradient(90deg, ${scale})`;
    byId("slider").max = frames;
    byId("slider").oninput = ({ target }) => this.show({ position: target.valueAsNumber, playing: false });
    const chart = byId("chart");
    chart.onpointerdown = chart.onpointermove = ({ buttons, offsetX }) => {
      if (buttons) this.show({ position: Math.round((frames * offsetX) / chart.clientWidth), playing: false });
    };
    byId("play").onclick = () => (this.view.playing ? this.show({ playing: false }) : this.play());
    new ResizeObserver(() => this.show({})).observe(chart);
  }

  play() {
    const { view, data } = this;
    let last = null;
    const step = (now) => {
      if (!view.playing) return;
      const elapsed = Math.min(now - (last ?? now), 250) / 1000;
      const position = view.position + elapsed * FRAMES_PER_SECOND * byId("speed").value;
      last = now;
      this.show({ position, playing: position < data.frames });
      this.request = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.request);
    this.show({ playing: true, position: view.position < data.frames ? view.position : 0 });
    this.request = requestAnimationFrame(step);
  }

  /** Change the view and draw it. Position p, counted in frames, shows the frame that ends at or after p. */
  show(changes) {
    const { view, data } = this;
    Object.assign(view, changes);
    view.position = Math.max(0, Math.min(view.position, data.frames));
    view.frame = Math.max(Math.ceil(view.position) - 1, 0);
    const decimals = Math.max(0, Math.ceil(-Math.log10(data.duration / data.frames)));
    const clock = `${((view.position * data.duration) / data.frames).toFixed(decimals)} s`;
    Object.assign(byId("slider"), { value: view.position, ariaValueText: clock });
    byId("clock").value = clock;
    byId("destination").value = view.destination;
    const action = view.playing ? "Pause" : "Play";
    if (byId("play").textContent !== action) byId("play").textContent = action;
    for (const side of this.sides) side.draw(view);
    this.drawChart();
  }

  /** Both sides' delay and loss through the run, with the events and the present moment. */
  drawChart() {
    const { data, view } = this;
    const { pen, width, height } = blank(byId("chart"));
    const runs = this.sides.map((side) => side.run);
    const across = (seconds) => (width * seconds) / data.duration;
    Object.assign(pen, { font: `11px ${FONT}`, textBaseline: "top", lineJoin: "round" });
    for (const { from, to, label } of data.events) {
      pen.fillStyle = "#f9ece8";
      pen.fillRect(across(from), 0, Math.max(across(to - from), 1), height);
      pen.fillStyle = "#8c2f21";
      pen.fillRect(across(from), 0, 0.5, height);
      if (pen.measureText(label).width + 8 < across(to - from)) pen.fillText(label, across(from) + 4, 2);
    }
    for (const [key, text, top, base] of [["delay", duration, 16, height / 2 + 4], ["loss", percent, height / 2 + 21, height - 1]]) {
      const most = Math.max(...runs.flatMap((run) => run[key]));
      stroke(pen, "#d9d7d2", 1, [0, base], [width, base]);
      for (const run of runs.toReversed()) {
        const pieces = [[]]; // the line breaks where nothing was measured
        run[key].forEach((value, frame) => {
          if (value === null) pieces.push([]);
          else pieces.at(-1).push([(width * (frame + 1)) / data.frames, base - ((base - top) * value) / (most || 1)]);
        });
        for (const [first, ...rest] of pieces.filter((piece) => piece.length)) {
          stroke(pen, run.colour, 1.6, [first[0] - width / data.frames, first[1]], first, ...rest);
        }
      }
      pen.fillStyle = SOFT;
      pen.fillText(most ? `${key}, up to ${text(most)}` : `no ${key}`, 0, top - 13);
    }
    const now = (width * view.position) / data.frames;
    stroke(pen, INK, 1.2, [now, 0], [now, height]);
  }
}

(async () => {
  const data = JSON.parse(byId("data").textContent);
  new Replay(data, await Promise.all(data.runs.map((run) => decode(run, data))));
})();

// The replay: stored frames as scenes for the map, and the controls that move through them.

const FRAMES_PER_SECOND = 4;
const CHARTS = { delay: duration, loss: percent };

async function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Unpack bytes that are stored as each frame's difference from the one before. `full` stands for 1. */
async function unpack(text, frames, full) {
  if (text === null) return () => null;
  const values = await inflate(text);
  const size = values.length / frames;
  for (let at = size; at < values.length; at++) values[at] += values[at - size];
  return (frame, first, count) => {
    return Array.from(values.subarray(frame * size + first, frame * size + first + count), (value) => value / full);
  };
}

async function decode(run, frames) {
  for (const [key, full] of Object.entries({ load: 100, working: 1, shares: 255, strength: 50 })) {
    run[key] = await unpack(run[key], frames, full);
  }
}

function remarks({ seed, format, watched, names, runs, protocols }) {
  return [
    `This is seed ${seed}. Choose a router to see its table.`,
    format === 1 && "These older results hold only each trail’s share, which the wedges show.",
    watched.length < names.length && `Trails are kept for the ${watched.length} most affected destinations.`,
    runs.length < protocols && "Some protocols are left out; antroute report --protocol chooses others.",
  ].filter(Boolean).join(" ");
}

class Replay {
  constructor(data) {
    const { watched, destination, runs } = data;
    Object.assign(this, { data, graph: new Graph(data), position: data.start, playing: false });
    const options = { sides: Math.min(runs.length, 2), destinations: watched, view: { destination } };
    this.board = new Board(this.graph, { ...options, onchange: () => this.show({}) });
    this.menus = this.board.sides.map(({ find }, index) => {
      find("select").append(...runs.map((run, at) => new Option(run.label, at, false, at === index)));
      return Object.assign(find("select"), { onchange: () => this.board.show({}) });
    });
    byId("silent").remove(); // the frames do not tell one kind of failure from the other
    write(byId("about-replay"), remarks(data));
    this.connect();
    this.show({});
  }

  connect() {
    const { frames } = this.data;
    byId("slider").max = frames;
    byId("slider").oninput = ({ target }) => this.show({ position: target.valueAsNumber, playing: false });
    byId("play").onclick = () => (this.playing ? this.show({ playing: false }) : this.play());
    for (const chart of document.querySelectorAll(".charts canvas")) {
      chart.onclick = ({ offsetX }) => {
        this.show({ position: Math.round((frames * offsetX) / chart.clientWidth), playing: false });
      };
      // A finger that moves is scrolling the page.
      chart.onpointermove = (event) => event.buttons && event.pointerType === "mouse" && chart.onclick(event);
    }
  }

  play() {
    const { frames } = this.data;
    let last = null;
    const step = (now) => {
      if (!this.playing) return;
      const elapsed = Math.min(now - (last ?? now), 250) / 1000;
      const position = this.position + elapsed * FRAMES_PER_SECOND * byId("speed").value;
      last = now;
      this.show({ position, playing: position < frames });
      this.request = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.request);
    this.show({ playing: true, position: this.position < frames ? this.position : 0 });
    this.request = requestAnimationFrame(step);
  }

  /** Position p, counted in frames, shows the frame that ends at or after p. */
  show(changes) {
    const { data, board } = Object.assign(this, changes);
    const position = (this.position = clamp(this.position, 0, data.frames));
    const frame = Math.max(Math.ceil(position) - 1, 0);
    const runs = this.menus.map((menu) => data.runs[menu.value]);
    const length = data.duration / data.frames;
    const clock = moment(position * length, Math.max(0, Math.ceil(-Math.log10(length))));
    Object.assign(byId("slider"), { value: position, ariaValueText: clock });
    write(byId("clock"), clock);
    write(byId("play"), this.playing ? "Pause" : "Play");
    if (frame !== this.frame || board.view !== this.view) this.scenes = runs.map((run) => this.scene(run, frame));
    Object.assign(this, { frame, view: board.view });
    board.draw(this.scenes, runs.map((run) => walking(run.ants, position, data.hopFrames)));
    for (const [title, format] of Object.entries(CHARTS)) {
      const lines = runs.map((run) => ({ ...run, points: run[title].map((value, at) => [(at + 1) * length, value]) }));
      const span = { from: 0, to: data.duration, now: position * length };
      drawChart(byId(`${title}-chart`), { title, format, lines, events: data.events, ...span });
    }
  }

  scene(run, frame) {
    const { source, watched, pairs, delay, ports } = this.graph;
    const arcs = source.length;
    const toward = (destination, first, count) => {
      const part = [frame, watched.indexOf(destination) * arcs + first, count];
      return { shares: run.shares(...part), strength: run.strength(...part) };
    };
    const { destination } = this.board.view;
    return {
      ...toward(destination, 0, arcs),
      row: (router, other) => toward(other, ports[router][0], ports[router].length),
      senders: pairs.length ? pairs.filter(([, to]) => to === destination).map(([from]) => from) : null,
      load: run.load(frame, 0, arcs),
      state: run.working(frame, 0, arcs).map((works) => 1 - works),
      delay,
      colour: run.colour,
      meanDelay: run.delay[frame],
      loss: run.loss[frame],
    };
  }
}

const data = JSON.parse(byId("data").textContent);
Promise.all(data.runs.map((run) => decode(run, data.frames))).then(() => new Replay(data));

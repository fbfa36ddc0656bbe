// The lab's page: it shows whichever run the server has, and passes on what the user does.

const CHARTS = { meanDelay: ["delay", duration], loss: ["loss", percent], peak: ["busiest link", percent] };
const STEP = 0.25; // seconds, at real time
const LEAD = 2; // seconds before an event, at which skipping stops

function notify(text) {
  write(byId("notice").firstChild, text);
  byId("notice").hidden = !text;
}

class Lab {
  constructor() {
    Object.assign(this, { run: { number: -1 }, own: {}, line: new Line(this) });
    this.connect();
    this.line.serve().catch((error) => {
      this.frame &&= { ...this.frame, playing: false, behind: false };
      byId("lab").inert = byId("menu").inert = true;
      notify("The lab has stopped. Start it again with antroute lab, and open the address that it prints.");
      if (!error.lost) throw error;
    });
    const animate = () => {
      if (this.frame && (this.stale || this.moving)) this.draw();
      requestAnimationFrame(animate);
    };
    animate();
  }

  get moving() {
    const { playing, behind, now } = this.frame ?? {};
    return (playing || behind) && now < this.run.duration;
  }

  looking() {
    const { destination = 0, picked, tables } = this.board?.view ?? {};
    return { run: this.run.number, destination, router: tables ? picked?.router ?? null : null };
  }

  connect() {
    const pace = (playing, ahead = 0) => this.line.send("pace", { playing, speed: Number(byId("speed").value) || 1, ahead });
    byId("play").onclick = () => pace(!this.moving);
    byId("step").onclick = () => pace(false, STEP * Math.min(byId("speed").value, 100));
    byId("speed").onchange = () => pace(Boolean(this.frame?.playing));
    byId("skip").onclick = () => pace(true, this.coming.start - LEAD - this.frame.now);
    byId("restart").onclick = () => this.open(this.run.key, this.labels);
    byId("save").onclick = () => {
      pace(false);
      this.line.send("save");
    };
    byId("choose").onclick = () => showMenu(byId("menu").hidden);
    byId("notice").lastChild.onclick = () => notify("");
    addEventListener("keydown", (event) => {
      if (event.key !== " " || !this.frame || !event.target.matches("body, canvas")) return;
      event.preventDefault();
      byId("play").click();
    });
    addEventListener("pagehide", () => {
      const kept = { number: this.run.number, feeds: this.feeds?.map((feed) => feed.kept), view: this.looking() };
      sessionStorage.setItem(location.search, JSON.stringify(kept));
    });
  }

  open(name, protocols = []) {
    document.body.classList.add("busy");
    this.line.send("open", { name, protocols });
  }

  hear({ run, frame, file, until, error }, message) {
    if (message.do === "open") document.body.classList.remove("busy");
    if (error) {
      notify(error);
      this.resetControls();
    } else if (file) {
      notify(`Saved as ${file}\nGive it to antroute run, which repeats all this, up to ${moment(until, 1)}.`);
      this.line.refresh();
    } else if (run && run.number !== this.run.number) this.begin(run);
    else if (frame && message.run === this.run.number) this.take(frame, message);
  }

  begin(run) {
    const kept = JSON.parse(sessionStorage.getItem(location.search));
    const same = kept?.number === run.number ? kept : null;
    const before = run.key === this.run.key ? this.looking() : same?.view;
    Object.assign(this, { run, frame: null, paces: [] });
    const [title, tip] = CLASSICS[run.key] ?? [run.name, run.description];
    if (run.number && !(run.key in CLASSICS)) this.own = { [run.key]: [title, tip] };
    fillMenu(this.own, (name) => this.open(name));
    showMenu(!run.number);
    if (!run.number) return;
    notify("");
    write(byId("title"), title);
    write(byId("tip-line"), tip);
    document.title = `${title}: antroute lab`;
    byId("lab").hidden = byId("choose").hidden = false;
    this.build(run, before?.destination ?? run.demand.indexOf(Math.max(...run.demand)), same?.feeds);
    this.line.refresh();
  }

  build(run, destination, kept) {
    const graph = new Graph(run);
    const onchange = () => {
      this.stale = true;
      if (this.frame) this.tools.draw(this.frame, this.feeds[0].scene.state);
      if (JSON.stringify(this.looking()) !== this.looked) this.line.refresh();
    };
    const options = { sides: 2, destinations: [...run.names.keys()], view: { destination, tables: false } };
    this.board = new Board(graph, { ...options, withLinks: true, onchange });
    this.tools = new Tools(graph, this.board, this.line);
    this.labels = run.colours.map(([label]) => label);
    this.feeds = run.colours.map(([, colour], at) => new Feed(graph, colour, kept?.[at]));
    this.feet = this.board.sides.map((side, at) => new Foot(side, this.labels[at], this.line));
    this.board.sides.forEach(({ find }, at) => {
      find("select").append(...[...new Set(run.protocols)].map((label) => new Option(label, label)));
      find("select").onchange = ({ target: { value } }) => {
        this.open(run.key, this.labels.includes(value) ? this.labels.toReversed() : this.labels.with(at, value));
      };
    });
    this.resetControls();
  }

  /** Undo what the user has set but the server has not taken up. */
  resetControls() {
    this.board?.sides.forEach(({ find }, at) => (find("select").value = this.labels[at]));
    for (const foot of this.feet ?? []) foot.held = undefined;
  }

  take(frame, { run, destination, router }) {
    const before = this.frame;
    Object.assign(this, { frame, stale: true, looked: JSON.stringify({ run, destination, router }) });
    this.feeds.forEach((feed, at) => feed.hear(frame, frame.sides[at], { destination, router }));
    this.feet.forEach((foot, at) => foot.draw(frame.sides[at]));
    this.tools.draw(frame, this.feeds[0].scene.state);
    if (frame.speed !== before?.speed) byId("speed").value = frame.speed;
    write(byId("play"), this.moving ? "Pause" : "Play");
    write(byId("clock"), moment(frame.now, frame.speed < 0.1 ? 3 : frame.playing ? 1 : 2));
    write(byId("lag"), this.lag(frame));
    this.coming = frame.events.find(({ start }) => start > frame.now + LEAD + 0.5);
    byId("skip").hidden = !this.coming;
    if (this.coming) write(byId("skip"), `Skip to ${moment(this.coming.start)}: ${this.coming.label}`);
    if (frame.fault && !before?.fault) notify(`The run has stopped. ${frame.fault}\nMend that, and press Restart.`);
    if (frame.now >= this.run.duration && !(before?.now >= this.run.duration)) {
      notify(`The run has reached its end, at ${moment(frame.now)}. You can save it, or restart.`);
    }
  }

  /** Say how fast time passes, if that is not the speed that was asked for. */
  lag({ now, speed }) {
    const wall = performance.now() / 1000;
    this.paces = this.moving ? [...this.paces.filter(([then]) => then > wall - 2), [wall, now]] : [];
    const [then, earlier] = this.paces[0] ?? [wall];
    const factor = (now - earlier) / (wall - then);
    return wall - then > 1 && Math.abs(factor / speed - 1) > 0.2 ? `running at ${Number(factor.toPrecision(2))}×` : "";
  }

  draw() {
    const { feeds, frame } = this;
    this.board.draw(feeds.map((feed) => feed.scene), feeds.map((feed) => feed.walkers(this.moving)));
    const charted = `${feeds[0].kept.last.now} ${frame.events.length} ${this.run.number} ${innerWidth}`;
    if (charted !== this.charted) this.drawCharts();
    Object.assign(this, { charted, stale: false });
  }

  drawCharts() {
    const { feeds, frame } = this;
    const { readings, last: { now } } = feeds[0].kept;
    const from = readings.length < READINGS ? 0 : readings[0].now;
    const span = { from, to: Math.max(now, from + 20 * Math.min(frame.speed, 1)), now };
    const events = frame.events.toSorted((a, b) => a.start - b.start).map(({ label, start }) => ({ label, from: start, to: start }));
    for (const [key, [title, format]] of Object.entries(CHARTS)) {
      const lines = feeds.map(({ colour, kept }) => ({ colour, points: kept.readings.map((at) => [at.now, at[key]]) }));
      drawChart(byId(`${key}-chart`), { title, format, lines, events, ...span });
    }
  }
}

new Lab();

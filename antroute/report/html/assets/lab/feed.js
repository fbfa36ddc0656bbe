// One protocol's running totals, turned into scenes for the map, lines for the charts, and ants.

const BEAT = 200; // milliseconds between readings
const READINGS = 300;
const HOP = 0.4; // seconds for which an ant is shown on each link
const MOST_ANTS = 14;

const normalised = (weights) => weights.map((weight) => weight / (sum(weights) || 1));

class Feed {
  /** `kept` is what an earlier page had measured, before it was reloaded. */
  constructor(graph, colour, kept) {
    const zeros = graph.source.map(() => 0);
    const last = { now: 0, sent: zeros, possible: zeros, totals: { delivered: 0, dropped: 0, delay_s: 0 } };
    this.kept = kept ?? { last, load: zeros, readings: [], strongest: {} };
    Object.assign(this, { graph, colour, readAt: 0, ants: new Map() });
  }

  hear(frame, side, { destination, router }) {
    const { graph, kept, colour } = this;
    const elapsed = frame.now - kept.last.now;
    const due = performance.now() > this.readAt + BEAT || elapsed > 1 + frame.speed;
    if (due && elapsed > (frame.playing ? 0 : 0.01)) this.read(frame.now, side);
    if (elapsed > 0) this.follow(side.ants);
    const row = (asked, to) => {
      if (asked !== router) return null;
      return { shares: normalised(side.ownRoutes[to]), strength: this.levels(side.ownTrails?.[to], to) };
    };
    const away = side.trails?.map((trail, arc) => (graph.source[arc] === destination ? 0 : trail));
    this.scene = {
      meanDelay: null,
      loss: null,
      ...kept.readings.at(-1),
      shares: graph.ports.flatMap((ports) => normalised(ports.map((arc) => side.routes[arc]))),
      strength: this.levels(away, destination),
      state: frame.up.map((up, arc) => (up ? 2 * (frame.loss[arc] >= 1) : 1)),
      load: kept.load,
      senders: frame.senders,
      delay: frame.delay,
      colour,
      row,
    };
  }

  /** Measure the time since the last reading. */
  read(now, { sent, possible, totals }) {
    const { kept } = this;
    const { last } = kept;
    const [delivered, dropped, delay] = ["delivered", "dropped", "delay_s"].map((key) => totals[key] - last.totals[key]);
    kept.load = sent.map((bits, arc) => clamp((bits - last.sent[arc]) / (possible[arc] - last.possible[arc]) || 0, 0, 1));
    const meanDelay = delivered > 0 ? delay / delivered : null;
    const loss = delivered + dropped > 0 ? dropped / (delivered + dropped) : null;
    kept.readings = [...kept.readings.slice(1 - READINGS), { now, meanDelay, loss, peak: Math.max(...kept.load) }];
    kept.last = { now, sent, possible, totals };
    this.readAt = performance.now();
  }

  /** The square root of each trail's share of the strongest yet seen toward its destination. */
  levels(trails, destination) {
    if (!trails) return null;
    const { strongest } = this.kept;
    strongest[destination] = Math.max(strongest[destination] ?? 1e-300, ...trails);
    return trails.map((trail) => Math.sqrt(Math.max(trail, 0) / strongest[destination]));
  }

  /** An ant's journey grows from frame to frame. Another sets out whenever there is room. */
  follow(journeys) {
    const now = performance.now() / 1000;
    for (const [key, [start, arcs]] of this.ants) if (now > start + HOP * arcs.length) this.ants.delete(key);
    for (const [departure, arcs] of journeys) {
      const key = `${departure} ${arcs[0]}`;
      if (this.ants.has(key)) this.ants.get(key)[1] = arcs;
      else if (this.ants.size < MOST_ANTS && departure > (this.latest ?? -1)) {
        this.ants.set(key, [now, arcs]);
        this.latest = departure;
      }
    }
  }

  /** Ants stand still while the lab is paused. */
  walkers(moving) {
    const now = performance.now() / 1000;
    if (!moving) for (const ant of this.ants.values()) ant[0] += Math.min(now - (this.drawnAt ?? now), now - ant[0]);
    this.drawnAt = now;
    return walking([...this.ants.values()], now, HOP);
  }
}

// One protocol's map at one moment: link load, failures, trails and ants.

const INK = "#1d2129";
const SOFT = "#5c6470";
const FONT = "system-ui, sans-serif";
const SMALL = 60; // routers; a larger network names only those picked

/** Fit a canvas to a box and the screen's pixels, and clear it. */
function blank(canvas, box = canvas) {
  const { clientWidth: width, clientHeight: height } = box;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

function stroke(pen, colour, width, ...points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

function disc(pen, [x, y], radius, fill, edge, width) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: width });
  pen.fill();
  pen.stroke();
}

class NetworkMap {
  constructor(canvas, data) {
    Object.assign(this, { canvas, data, still: document.createElement("canvas") });
    this.small = data.names.length <= SMALL;
    this.unit = Math.max(0.3, Math.min(1, Math.sqrt(90 / data.source.length)));
    canvas.style.aspectRatio = Math.max(1.15, Math.min(1.9, data.width / data.height));
  }

  /** The router nearest to a mouse event, if one is close. */
  routerAt({ offsetX, offsetY }) {
    const gaps = this.points.map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const least = Math.min(...gaps);
    return least < 18 ? gaps.indexOf(least) : null;
  }

  /** `view` holds the position in frames, the layers shown and the routers picked. */
  draw(run, view) {
    const { pen, width, height } = blank(this.canvas);
    if (!width) return; // it is hidden
    // Between frames only the ants move, and on a small map the trails, so the rest is kept.
    const blend = view.playing && this.small ? view.position - view.frame : 1;
    const state = JSON.stringify([run.label, blend, this.canvas.width, height, { ...view, position: 0 }]);
    if (state !== this.state) this.drawStill(run, view, blend);
    this.state = state;
    pen.drawImage(this.still, 0, 0, width, height);
    if (view.ants) this.drawAnts(pen, run.ants, view.position, run.working(view.frame));
  }

  drawStill(run, view, blend) {
    const { pen, width, height } = blank(this.still, this.canvas);
    const working = run.working(view.frame);
    this.place(width, height);
    this.drawLinks(pen, run.load(view.frame), working, view.load);
    if (view.trails) this.drawTrails(pen, run, view, blend);
    this.drawFailures(pen, working);
    this.drawRouters(pen, view, run.colour, width);
  }

  place(width, height) {
    const { data } = this;
    const scale = Math.min((width - 64) / data.width, (height - 56) / data.height);
    this.size = this.unit * Math.min(1.15, width / 520 + 0.1);
    this.points = data.points.map(([x, y]) => [width / 2 + x * scale, height / 2 - y * scale]);
  }

  /** A point some share of the way along an arc, and some pixels to its right. */
  along(arc, share, aside = 0) {
    const [x, y] = this.points[this.data.source[arc]];
    const [toX, toY] = this.points[this.data.target[arc]];
    const [dx, dy] = [toX - x, toY - y];
    const right = (aside + this.data.lane[arc] * 12 * this.size) / (Math.hypot(dx, dy) || 1);
    return [x + share * dx - right * dy, y + share * dy + right * dx];
  }

  /** The half of a link that is nearer to a router shows the load leaving that router. */
  drawLinks(pen, load, working, coloured) {
    const { scale } = this.data;
    const busiestLast = [...load.keys()].filter((arc) => working[arc]).sort((a, b) => load[a] - load[b]);
    for (const arc of busiestLast) {
      const share = coloured ? load[arc] / 100 : 0;
      const colour = scale[Math.round(share * (scale.length - 1))];
      stroke(pen, colour, (3 + 9 * share) * this.size, this.along(arc, 0), this.along(arc, 0.5));
    }
  }

  /** A wedge along each link, as wide as its share of the router's trail. */
  drawTrails(pen, run, view, blend) {
    const before = run.trails(Math.max(view.frame - 1, 0), view.destination);
    const after = run.trails(view.frame, view.destination);
    Object.assign(pen, { fillStyle: run.colour, strokeStyle: "#fff", lineWidth: this.size });
    after.forEach((_, arc) => {
      const share = (before[arc] + blend * (after[arc] - before[arc])) / 255;
      if (share < 0.01 || this.data.source[arc] === this.data.watched[view.destination]) return;
      const half = (0.5 + 3 * share) * this.size;
      pen.globalAlpha = Math.min(1, 0.45 + share);
      pen.beginPath();
      for (const corner of [[0, -half], [0, half], [0.95, 0]]) pen.lineTo(...this.along(arc, ...corner));
      pen.closePath();
      if (this.small) pen.stroke();
      pen.fill();
    });
    pen.globalAlpha = 1;
  }

  drawFailures(pen, working) {
    working.forEach((up, arc) => {
      if (up) return;
      const [x, y] = this.along(arc, 0.5);
      pen.setLineDash([3, 3]);
      stroke(pen, INK, 1.2, this.along(arc, 0), [x, y]);
      pen.setLineDash([]);
      disc(pen, [x, y], 8, "#fff", "#c4001d", 1.5);
      for (const dy of [-3.5, 3.5]) stroke(pen, "#c4001d", 2, [x - 3.5, y - dy], [x + 3.5, y + dy]);
    });
  }

  drawRouters(pen, view, colour, width) {
    const destination = view.trails ? this.data.watched[view.destination] : null;
    const radius = 1 + 3.5 * this.size;
    for (const point of this.points) disc(pen, point, radius, "#fff", INK, 1.3 * this.size);
    if (destination !== null) {
      disc(pen, this.points[destination], 10, "#fff", colour, 2.5);
      disc(pen, this.points[destination], 4.5, colour, colour, 1);
    }
    if (view.router !== null) disc(pen, this.points[view.router], 6, INK, "#fff", 2);
    const picked = [view.hovered, view.router, destination].filter((router) => router !== null);
    const others = this.small ? this.points.keys() : [];
    const taken = [];
    for (const router of new Set([...picked, ...others])) {
      this.name(pen, router, picked.includes(router), taken, width);
    }
  }

  /** Write a router's name above or below it, wherever no other name is. */
  name(pen, router, bold, taken, width) {
    const text = this.data.names[router];
    pen.font = `${bold ? "700 12" : "400 10.5"}px ${FONT}`;
    const half = Math.min(pen.measureText(text).width, 160) / 2;
    const x = Math.max(half + 2, Math.min(width - half - 2, this.points[router][0]));
    const clear = (y) => taken.every(([X, Y, H]) => Math.abs(X - x) > H + half + 2 || Math.abs(Y - y) > 11);
    const y = [-1, 1].map((way) => this.points[router][1] + way * (bold ? 18 : 12)).find(clear);
    if (y === undefined) return;
    taken.push([x, y, half]);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3, fillStyle: bold ? INK : SOFT });
    pen.strokeText(text, x, y, 160);
    pen.fillText(text, x, y, 160);
  }

  drawAnts(pen, ants, position, working) {
    const size = Math.max(0.85 * this.size, 0.7);
    for (const [start, ...arcs] of ants) {
      const hops = (position - start) / this.data.hopFrames;
      const arc = arcs[Math.floor(hops)];
      if (arc === undefined || !working[arc]) continue;
      const [[x, y], [toX, toY]] = [this.along(arc, 0), this.along(arc, 1)];
      pen.save();
      pen.translate(...this.along(arc, hops % 1));
      pen.rotate(Math.atan2(toY - y, toX - x));
      pen.scale(size, size);
      Object.assign(pen, { strokeStyle: "#fff", fillStyle: INK, lineWidth: 2 });
      pen.stroke(ANT_BODY);
      pen.fill(ANT_BODY);
      Object.assign(pen, { strokeStyle: INK, lineWidth: 0.7 }).stroke(ANT_LEGS);
      pen.restore();
    }
  }
}

const ANT_BODY = new Path2D(
  "M-6.4 0a2.7 2 0 1 0 0-.01z M-1.4 0a1.6 1.2 0 1 0 0-.01z M1.7 0a1.6 1.5 0 1 0 0-.01z",
);
const ANT_LEGS = new Path2D("M-2.8-4L2.8 4M-2.8 4L2.8-4M0-4V4M6.6-2L4 0L6.6 2");

// One protocol's map at one moment. It is drawn from a scene, which has by arc:
//   load, shares and strength, from 0 to 1; state (0 working, 1 down, 2 silently dead); and delay.
// It also has a colour, the senders toward the destination, and ants as [arc, share of the way].

const ROOM_FOR_NAMES = 44; // pixels between routers
const MOST_LINKS_LABELLED = 12;
const ANT_BODY = new Path2D(
  "M-6.4 0a2.7 2 0 1 0 0-.01z M-1.4 0a1.6 1.2 0 1 0 0-.01z M1.7 0a1.6 1.5 0 1 0 0-.01z",
);
const ANT_LEGS = new Path2D("M-2.8-4L2.8 4M-2.8 4L2.8-4M0-4V4M6.6-2L4 0L6.6 2");

class NetworkMap {
  constructor(canvas, graph, camera) {
    Object.assign(this, { canvas, graph, camera, still: document.createElement("canvas") });
  }

  /** All but the ants is kept until the scene or the view is replaced. */
  draw(scene, ants, view) {
    const { pen, width, height } = blank(this.canvas);
    if (!width || !height) return; // it is hidden
    const state = [scene, view, width, height];
    if (state.some((part, at) => part !== this.state?.[at])) this.drawStill(scene, view);
    this.state = state;
    pen.drawImage(this.still, 0, 0, width, height);
    if (view.ants) this.drawAnts(pen, ants.filter(([arc]) => !scene.state[arc]));
  }

  drawStill(scene, view) {
    const { graph, camera } = this;
    const { pen, width, height } = blank(this.still, this.canvas);
    this.points = camera.project(graph.points, this.canvas);
    this.room = camera.zoom * Math.sqrt((width * height) / graph.names.length);
    this.size = clamp(this.room / 105, 0.3, 1.3);
    if (view.trails && scene.strength) this.drawStrength(pen, scene, view);
    for (const place of [view.hovered, view.picked]) this.drawHalo(pen, place, place === view.picked);
    this.drawLinks(pen, scene, view);
    if (view.trails) this.drawShares(pen, scene, view);
    this.drawRouters(pen, scene, view);
    this.drawFailures(pen, scene);
    this.drawNames(pen, scene, view, width);
  }

  /** A point some share of the way along an arc, and some pixels to its right. */
  along(arc, share, aside = 0) {
    const [x, y] = this.points[this.graph.source[arc]];
    const [toX, toY] = this.points[this.graph.target[arc]];
    const [dx, dy] = [toX - x, toY - y];
    const right = (aside + this.graph.lane[arc] * 16 * this.size) / (Math.hypot(dx, dy) || 1);
    return [x + share * dx - right * dy, y + share * dy + right * dx];
  }

  spotOf({ router, arc }) {
    return arc === undefined ? this.points[router] : this.along(arc, 0.5);
  }

  /** The router, or else the link, that lies under a pointer. */
  placeAt({ offsetX, offsetY, pointerType }, withLinks) {
    const reach = pointerType === "touch" ? 22 : 14;
    const gap = ([x, y]) => Math.hypot(x - offsetX, y - offsetY);
    const toLink = ({ arc }) => {
      const [[x, y], [toX, toY]] = [this.along(arc, 0), this.along(arc, 1)];
      const share = ((offsetX - x) * (toX - x) + (offsetY - y) * (toY - y)) / ((toX - x) ** 2 + (toY - y) ** 2);
      return gap(this.along(arc, clamp(share || 0, 0.3, 0.7)));
    };
    const distance = (place) => (place.arc === undefined ? gap(this.spotOf(place)) : toLink(place) + 4);
    return nearest(withLinks ? this.graph.places : this.graph.routers, distance, reach + 4);
  }

  /** The nearest of some places that lies in a direction from another. */
  placeToward(from, [dx, dy], places) {
    const [x, y] = this.spotOf(from);
    return nearest(places, (place) => {
      const [toX, toY] = this.spotOf(place);
      const [ahead, aside] = [(toX - x) * dx + (toY - y) * dy, (toX - x) * dy - (toY - y) * dx];
      return ahead > 0.5 ? ahead + 2 * Math.abs(aside) : Infinity;
    });
  }

  drawStrength(pen, { strength, colour }, { destination }) {
    pen.lineCap = "round";
    strength.forEach((level, arc) => {
      if (level < 0.04 || this.graph.source[arc] === destination) return;
      pen.globalAlpha = 0.12 + 0.2 * level;
      stroke(pen, colour, (4 + 22 * level) * this.size, this.along(arc, 0.06), this.along(arc, 0.94));
    });
    Object.assign(pen, { globalAlpha: 1, lineCap: "butt" });
  }

  drawHalo(pen, place, picked) {
    if (!place) return;
    const colour = picked ? "#ffe066" : "#fff3bf";
    if (place.arc === undefined) disc(pen, this.spotOf(place), 15, colour, INK, 0.6);
    else stroke(pen, colour, 8 + 16 * this.size, this.along(place.arc, 0.05), this.along(place.arc, 0.95));
  }

  /** The half of a link that is nearer to a router shows the load leaving that router. */
  drawLinks(pen, { load, state }, view) {
    const { scale } = this.graph;
    const busiestLast = [...load.keys()].filter((arc) => !state[arc]).sort((a, b) => load[a] - load[b]);
    for (const arc of busiestLast) {
      const share = view.load ? load[arc] : 0;
      const colour = scale[Math.round(share * (scale.length - 1))];
      stroke(pen, colour, (3 + 14 * share) * this.size, this.along(arc, 0), this.along(arc, 0.5));
    }
  }

  /** A wedge as wide as a next hop's share of the data; a stub, where no such data passes. */
  drawShares(pen, { shares, state, senders, colour }, { destination }) {
    const { source } = this.graph;
    const used = this.graph.reached(senders, shares, state);
    shares.forEach((share, arc) => {
      if (share < 0.01 || source[arc] === destination) return;
      const [half, flows] = [(0.6 + 2.4 * share) * this.size, used.has(source[arc])];
      trace(pen, [[0, -half], [0, half], [flows ? 0.95 : 0.3, 0]].map((corner) => this.along(arc, ...corner)));
      pen.closePath();
      const [fillStyle, strokeStyle] = flows ? [colour, "#fff"] : ["#fff", colour];
      Object.assign(pen, { fillStyle, strokeStyle, lineWidth: this.size });
      if (!flows || this.size > 0.5) pen.stroke();
      pen.fill();
    });
  }

  drawRouters(pen, { colour }, view) {
    for (const point of this.points) disc(pen, point, 1 + 3.5 * this.size, "#fff", INK, 1.3 * this.size);
    if (!view.trails) return;
    disc(pen, this.points[view.destination], 10, "#fff", colour, 2.5);
    disc(pen, this.points[view.destination], 4.5, colour, colour, 1);
  }

  drawFailures(pen, { state }) {
    state.forEach((fault, arc) => {
      if (!fault) return;
      const [x, y] = this.along(arc, 0.5);
      const [paper, ink] = fault === 2 ? [RED, "#fff"] : ["#fff", RED];
      pen.setLineDash([3, 3]);
      stroke(pen, INK, 1.2, this.along(arc, 0), [x, y]);
      pen.setLineDash([]);
      disc(pen, [x, y], 8, paper, RED, 1.5);
      for (const dy of [-3.5, 3.5]) stroke(pen, ink, 2, [x - 3.5, y - dy], [x + 3.5, y + dy]);
    });
  }

  /** Each goes above or below its place, wherever no other is. Zooming in makes room for more. */
  drawNames(pen, { delay }, view, width) {
    const { routers, links } = this.graph;
    const chosen = [view.hovered, view.picked, view.trails && routers[view.destination]].filter(Boolean);
    const taken = [];
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    const put = (text, [spotX, spotY], bold) => {
      if (spotX < 0 || spotX > width) return;
      pen.font = `${bold ? "700 12.5" : `400 ${10 + this.size}`}px ${FONT}`;
      const half = Math.min(pen.measureText(text).width, 200) / 2;
      const x = clamp(spotX, half + 2, width - half - 2);
      const clear = (y) => taken.every(([X, Y, H]) => Math.abs(X - x) > H + half + 2 || Math.abs(Y - y) > 12);
      const y = [-1, 1].map((way) => spotY + way * (bold ? 19 : 7 + 7 * this.size)).find(clear);
      if (y === undefined) return;
      taken.push([x, y, half]);
      label(pen, text, x, y, bold ? INK : SOFT, 200);
    };
    for (const place of new Set([...chosen, ...(this.room > ROOM_FOR_NAMES ? routers : [])])) {
      put(place.name, this.spotOf(place), chosen.includes(place));
    }
    if (!delay || links.length > MOST_LINKS_LABELLED) return;
    pen.font = `italic ${10 + this.size}px ${FONT}`;
    for (const { arc } of links) {
      const [spot] = [1, -1].map((way) => this.along(arc, 0.5, way * (14 + 12 * this.size))).sort((a, b) => b[1] - a[1]);
      label(pen, duration(delay[arc]), ...spot, SOFT);
    }
  }

  drawAnts(pen, ants) {
    const size = Math.max(0.95 * this.size, 0.7);
    for (const [arc, share] of ants) {
      const [[x, y], [toX, toY]] = [this.along(arc, 0), this.along(arc, 1)];
      pen.save();
      pen.translate(...this.along(arc, share));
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

function nearest(places, distance, within = Infinity) {
  const gaps = places.map(distance);
  const least = Math.min(...gaps);
  return least < within ? places[gaps.indexOf(least)] : null;
}

/** Where ants are at a time, given their [start, arcs] and the time that a hop is shown for. */
function walking(journeys, time, hop) {
  const spots = journeys.map(([start, arcs]) => [arcs[Math.floor((time - start) / hop)], ((time - start) / hop) % 1]);
  return spots.filter(([arc]) => arc !== undefined);
}

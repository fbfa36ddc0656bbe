// The zoom and position that the maps share, and the gestures that move them.

const MOST_ZOOM = 30;
const SLIP = 6; // pixels that a finger may move and still tap

class Camera {
  constructor(points, onchange) {
    const span = (axis) => 2 * Math.max(1e-3, ...points.map((point) => Math.abs(point[axis])));
    Object.assign(this, { onchange, spans: [span(0), span(1)], zoom: 1, centre: [0, 0] });
  }

  /** Pixels to a unit, across and down. A map may be stretched up to twofold to fill its box. */
  scales({ clientWidth, clientHeight }) {
    const fits = [(clientWidth - 64) / this.spans[0], (clientHeight - 52) / this.spans[1]];
    const [across, down] = fits.map((fit) => this.zoom * Math.min(fit, 2 * Math.min(...fits)));
    return [across, -down];
  }

  project(points, canvas) {
    const [[across, down], [left, top]] = [this.scales(canvas), [canvas.clientWidth / 2, canvas.clientHeight / 2]];
    return points.map(([x, y]) => [left + (x - this.centre[0]) * across, top + (y - this.centre[1]) * down]);
  }

  set(zoom, centre = this.centre) {
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
    const reach = this.spans.map((span) => (span / 2) * Math.min(1, 2 * (this.zoom - 1)));
    this.centre = centre.map((value, axis) => clamp(value, -reach[axis], reach[axis]));
    this.onchange();
  }

  /** Zoom by a factor, so that what lay at one pixel comes to lie at another. */
  drag(canvas, from, to, factor) {
    const grown = clamp(this.zoom * factor, 1, MOST_ZOOM) / this.zoom;
    const middle = [canvas.clientWidth / 2, canvas.clientHeight / 2];
    const shift = (axis) => from[axis] - middle[axis] - (to[axis] - middle[axis]) / grown;
    this.set(this.zoom * grown, this.scales(canvas).map((scale, axis) => this.centre[axis] + shift(axis) / scale));
  }

  /** Dragging, pinching, and the wheel with Ctrl. Any other click goes to `ontap`. */
  listen(canvas, ontap) {
    const fingers = new Map();
    const spot = (event) => [event.offsetX, event.offsetY];
    const grip = () => {
      const [one, other = one] = fingers.values();
      const middle = one.map((value, axis) => (value + other[axis]) / 2);
      return [middle, Math.hypot(one[0] - other[0], one[1] - other[1]) || 1];
    };
    let moved = 0;
    canvas.onpointerdown = (event) => {
      if (event.isPrimary) fingers.clear();
      moved = fingers.size ? Infinity : 0;
      fingers.set(event.pointerId, spot(event));
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!fingers.has(event.pointerId)) return;
      const [from, before] = grip();
      fingers.set(event.pointerId, spot(event));
      const [to, after] = grip();
      moved += Math.hypot(to[0] - from[0], to[1] - from[1]);
      this.drag(canvas, from, to, after / before);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
    canvas.onclick = (event) => moved < SLIP && ontap(event);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.drag(canvas, spot(event), spot(event), Math.exp(-clamp(event.deltaY, -30, 30) / 100));
    };
  }
}

// A network's routers, links and names. A place is a router, or a link given by one of its arcs.

const LEAST_USED = 0.02; // of a router's data

class Graph {
  constructor(data) {
    Object.assign(this, data);
    this.ports = data.names.map(() => []);
    data.source.forEach((router, arc) => this.ports[router].push(arc));
    this.routers = data.names.map((name, router) => ({ name, router }));
    this.links = [...data.source.keys()].filter((arc) => arc < data.reverse[arc]).map((arc) => {
      return { name: `${data.names[data.source[arc]]} – ${this.portName(arc)}`, arc };
    });
    this.places = [...this.routers, ...this.links];
  }

  /** Which of several parallel links an arc is, from 1, or 0 if it is alone. */
  twin(arc) {
    const twins = this.ports[this.source[arc]].filter((other) => this.target[other] === this.target[arc]);
    return twins.length > 1 ? twins.indexOf(arc) + 1 : 0;
  }

  portName(arc) {
    return this.names[this.target[arc]] + (this.twin(arc) ? ` (${this.twin(arc)})` : "");
  }

  pointOf({ router, arc }) {
    if (arc === undefined) return this.points[router];
    const [from, to] = [this.points[this.source[arc]], this.points[this.target[arc]]];
    return from.map((value, axis) => (value + to[axis]) / 2);
  }

  /** The place with this name, or else the first whose name holds every word. */
  find(text) {
    const wanted = text.trim().toLowerCase();
    const words = wanted.split(/\s+/).filter((word) => !/^[-–]?$/.test(word));
    const holding = ({ name }) => words.length && words.every((word) => name.toLowerCase().includes(word));
    return this.places.find(({ name }) => name.toLowerCase() === wanted) ?? this.places.find(holding);
  }

  /** The routers that data reaches from the senders, given each arc's share. */
  reached(senders, shares, state) {
    const found = new Set(senders ?? this.names.keys());
    for (const router of found) {
      for (const arc of this.ports[router]) if (shares[arc] >= LEAST_USED && !state[arc]) found.add(this.target[arc]);
    }
    return found;
  }
}

// What can be done to the network: to the link or router that is picked, and to the traffic.

const UNITS = { delay: 1e-3, capacity: 1e6 }; // of the form's fields
const RATES = [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20];

function count(packets) {
  return Math.round(packets).toLocaleString("en", packets < 1e9 ? {} : { notation: "compact", compactDisplay: "long" });
}

class Tools {
  constructor(graph, board, line) {
    Object.assign(this, { graph, board, line });
    byId("cut").onclick = () => this.apply({ kind: "fail" });
    byId("silence").onclick = () => this.apply({ kind: "fail", silent: true });
    byId("repair").onclick = () => this.apply({ kind: "repair" });
    byId("follow").onclick = () => board.show({ destination: this.picked.router, trails: true });
    byId("raise").onclick = () => this.surge(`load up ${percent(Number(byId("share").value))}`, sum(graph.demand));
    byId("heat").onclick = () => {
      const { name, router } = this.picked;
      const inward = graph.ports[router].map((arc) => graph.usual.capacity[graph.reverse[arc]]);
      this.surge(`hot spot at ${name}`, sum(inward), name);
      board.show({ destination: router });
    };
    byId("change").onsubmit = (event) => {
      event.preventDefault();
      const edited = [...event.target.querySelectorAll("input")].filter((field) => field.value !== field.defaultValue);
      if (edited.length) this.change(edited.map(({ name, value }) => [name, value * UNITS[name]]));
    };
    byId("restore").onclick = () => this.change(Object.keys(UNITS).map((key) => [key, graph.usual[key][this.picked.arc]]));
    byId("board").onkeydown = ({ key, target }) => {
      if (target.tagName !== "CANVAS" || key.toLowerCase() !== "x") return;
      board.show({ picked: board.view.hovered ?? this.picked });
      if (this.picked) byId(byId("repair").disabled ? "cut" : "repair").click();
    };
  }

  get picked() {
    return this.board.view.picked;
  }

  apply(event) {
    const { names, source, target } = this.graph;
    const { name, arc } = this.picked;
    const link = () => [names[source[arc]], names[target[arc]], this.graph.twin(arc) || []].flat();
    this.line.send("apply", { event: { ...event, ...(arc === undefined ? { node: name } : { link: link() }) } });
  }

  change(entries) {
    this.apply({ kind: "change", ...Object.fromEntries(entries) });
    this.filled = null;
  }

  surge(name, whole, to = null) {
    this.line.send("surge", { name, to, rate: whole * byId("share").value, seconds: Number(byId("seconds").value) });
  }

  /** Offer what fits the place that is picked, in its present state. */
  draw(frame, state) {
    const { picked, graph } = this;
    const kind = !picked ? "nothing" : picked.arc === undefined ? "router" : "link";
    for (const tool of byId("tools").querySelectorAll("[data-for]")) tool.hidden = !tool.dataset.for.includes(kind);
    write(byId("picked"), picked?.name ?? "Choose a link or a router on a map, to cut or change it.");
    if (!picked) return;
    const faults = (graph.ports[picked.router] ?? [picked.arc]).map((arc) => state[arc]);
    const focused = document.activeElement;
    byId("cut").disabled = byId("silence").disabled = faults.every(Boolean);
    byId("repair").disabled = !faults.some(Boolean);
    if (focused.disabled && byId("tools").contains(focused)) byId(focused.id === "repair" ? "cut" : "repair").focus();
    if (kind !== "link") return;
    for (const [key, unit] of Object.entries(UNITS)) {
      const field = byId("change").elements[key];
      const typed = field.value !== field.defaultValue || field === focused;
      if (typed && picked === this.filled) continue;
      field.value = field.defaultValue = Number((frame[key][picked.arc] / unit).toPrecision(4));
    }
    this.filled = this.line.waiting.length ? this.filled : picked;
  }
}

/** Beneath a map: the protocol's evaporation rate, and its totals. */
class Foot {
  constructor(side, protocol, line) {
    side.node.append(cloned("side-foot"));
    Object.assign(this, { find: side.find, slider: side.find("footer input") });
    this.slider.max = RATES.length - 1;
    this.slider.oninput = () => this.name((this.held = RATES[this.slider.value]));
    this.slider.onchange = () => {
      line.send("apply", { event: { kind: "set", protocol, options: { evaporation: RATES[this.slider.value] } } });
    };
  }

  name(rate, adaptive) {
    this.slider.ariaValueText = `${rate} a second`;
    write(this.find("footer output"), `${rate}/s${adaptive ? ", adapting" : ""}`);
  }

  draw({ evaporation = null, adaptive, totals }) {
    write(this.find(".totals"), `${count(totals.delivered)} delivered · ${count(totals.dropped)} lost`);
    this.find("footer label").hidden = evaporation === null;
    if (evaporation === this.held) this.held = undefined;
    if (evaporation === null || this.held !== undefined) return;
    this.slider.value = RATES.findLastIndex((rate) => rate <= evaporation);
    this.name(evaporation, adaptive);
  }
}

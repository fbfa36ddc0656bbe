// Two maps side by side, with what they share: layers, search, zoom, the place picked, and a key.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 };

class Board {
  /** `onchange` is called when the view changes, and should `draw`. */
  constructor(graph, { sides, destinations, view, withLinks, onchange }) {
    byId("board").replaceChildren(cloned("board-parts"));
    byId("key").replaceChildren(cloned("key-parts"));
    Object.assign(this, { graph, withLinks, onchange, places: withLinks ? graph.places : graph.routers });
    this.destinations = destinations.toSorted((a, b) => inOrder(graph.names[a], graph.names[b]));
    this.view = { load: true, trails: true, ants: true, tables: true, picked: null, hovered: null, ...view };
    this.camera = new Camera(graph.points, () => this.show({}));
    this.sides = Array.from({ length: sides }, () => this.addSide());
    this.connect();
  }

  show(changes) {
    this.view = { ...this.view, ...changes };
    byId("destination").value = this.view.destination;
    byId("sides").classList.toggle("zoomed", this.camera.zoom > 1);
    this.onchange();
  }

  /** Draw a scene and its ants on each side. */
  draw(scenes, ants) {
    this.sides.forEach(({ map, table, find }, at) => {
      table.draw(scenes[at], this.view);
      map.draw(scenes[at], ants[at], this.view);
      find(".dot").style.background = scenes[at].colour;
      write(find("output"), `delay ${duration(scenes[at].meanDelay)} · loss ${percent(scenes[at].loss)}`);
    });
  }

  /** Drop what is picked. If the focus was in a table, it goes back to that table's map. */
  close(from) {
    from.closest(".side")?.querySelector("canvas").focus({ preventScroll: true });
    this.show({ picked: null });
  }

  addSide() {
    byId("sides").append(cloned("side-parts"));
    const node = byId("sides").lastElementChild;
    const find = (selector) => node.querySelector(selector);
    const canvas = find("canvas");
    const map = new NetworkMap(canvas, this.graph, this.camera);
    const hover = (hovered) => hovered !== this.view.hovered && this.show({ hovered });
    this.camera.listen(canvas, (event) => {
      // Opening a table moves the map, so the second click of a pair would miss.
      if (event.detail < 2) this.show({ picked: map.placeAt(event, this.withLinks) });
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse") return;
      hover(map.placeAt(event, this.withLinks));
      canvas.style.cursor = this.view.hovered ? "pointer" : "";
    });
    canvas.onpointerleave = canvas.onblur = () => hover(null);
    canvas.onkeydown = (event) => this.press(event, map);
    new ResizeObserver(() => canvas.isConnected && this.onchange()).observe(canvas);
    return { node, find, map, table: new RouterTable(find(".router"), this) };
  }

  connect() {
    const { graph } = this;
    for (const layer of ["load", "trails", "ants", "tables"]) {
      byId(layer).checked = this.view[layer];
      byId(layer).onchange = ({ target }) => this.show({ [layer]: target.checked });
    }
    byId("destination").append(...this.destinations.map((router) => new Option(graph.names[router], router)));
    byId("destination").value = this.view.destination;
    byId("destination").onchange = ({ target }) => this.show({ destination: Number(target.value) });
    byId("places").append(...this.places.map(({ name }) => new Option(name)));
    byId("find").placeholder = byId("find").ariaLabel = `Find a router${this.withLinks ? " or link" : ""}`;
    byId("find").oninput = ({ inputType = "insertReplacementText" }) => {
      byId("find").setCustomValidity("");
      if (inputType === "insertReplacementText") this.search(); // it was chosen from the list
    };
    byId("find").addEventListener("keydown", ({ key }) => key === "Enter" && this.search());
    for (const button of byId("zoom").children) button.onclick = () => this.zoom(ZOOMS[button.value]);
    byId("board").parentNode.onkeydown = ({ key, target }) => {
      if (key === "Escape") this.close(target);
    };
    byId("timed").hidden = graph.delay === null || graph.links.length > MOST_LINKS_LABELLED;
    byId("scale").style.background = `linear-gradient(90deg, ${graph.scale})`;
  }

  search() {
    const place = this.graph.find(byId("find").value);
    if (!this.places.includes(place)) {
      byId("find").setCustomValidity("Nothing here has that name.");
      return byId("find").reportValidity();
    }
    this.camera.set(Math.max(this.camera.zoom, Math.sqrt(this.graph.names.length / 25)), this.graph.pointOf(place));
    this.show({ picked: place });
  }

  zoom(factor) {
    const place = this.view.hovered ?? this.view.picked;
    this.camera.set(this.camera.zoom * factor, place ? this.graph.pointOf(place) : undefined);
  }

  press(event, map) {
    const { key } = event;
    const from = this.view.hovered ?? this.view.picked ?? this.graph.routers[this.view.destination];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) {
      const hovered = map.placeToward(from, ARROWS[key], this.places) ?? from;
      write(byId("spoken"), hovered.name);
      this.camera.set(this.camera.zoom, this.graph.pointOf(hovered));
      this.show({ hovered });
    } else if (key in ZOOMS) this.zoom(ZOOMS[key]);
    else if (key === "Enter") this.show({ picked: from });
    else return;
    event.preventDefault();
  }
}

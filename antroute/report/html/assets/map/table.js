// A router's table: a row for each destination and a column for each port.
// Rows are made once for each router and then only rewritten, so they never move under a finger.

class RouterTable {
  constructor(node, board) {
    Object.assign(this, { node, board, box: node.querySelector(".rows") });
    node.querySelector("button").onclick = () => board.close(node);
  }

  /** `scene.row(router, destination)` gives the shares and strengths by port, once it has them. */
  draw(scene, view) {
    const router = view.tables ? view.picked?.router : undefined;
    this.node.hidden = router === undefined;
    if (this.node.hidden) return (this.router = null);
    if (scene === this.scene && view === this.view) return;
    const fresh = router !== this.router;
    if (fresh) this.build(router);
    const moved = fresh || view.destination !== this.view.destination;
    Object.assign(this, { scene, view, router });
    this.fill(scene, view);
    if (moved) this.reveal(this.rows.get(view.destination));
    const wide = this.box.scrollWidth > this.box.clientWidth + 1;
    write(this.node.querySelector("small"), wide ? `scroll sideways for all ${this.ports.length} ports →` : "");
  }

  build(router) {
    const { board, node } = this;
    const { graph } = board;
    this.ports = graph.ports[router];
    const line = (heading, tag, text = () => "") => {
      const cells = this.ports.map((arc) => element(tag, {}, text(arc)));
      return element("tr", {}, element("th", { className: "label" }, heading), ...cells);
    };
    const others = board.destinations.filter((destination) => destination !== router);
    this.rows = new Map(others.map((destination) => [destination, line(`to ${graph.names[destination]}`, "td")]));
    for (const [destination, row] of this.rows) row.onclick = () => board.show({ destination });
    this.loads = line("link load", "th");
    write(node.querySelector("h3"), `Table of ${graph.names[router]}`);
    node.querySelector("thead").replaceChildren(line("port", "th", (arc) => `via ${graph.portName(arc)}`), this.loads);
    node.querySelector("tbody").replaceChildren(...this.rows.values());
  }

  fill(scene, view) {
    this.ports.forEach((arc, port) => {
      write(this.loads.cells[port + 1], scene.state[arc] ? "down" : `${Math.round(100 * scene.load[arc])}%`);
    });
    this.node.style.setProperty("--colour", scene.colour);
    for (const [destination, row] of this.rows) {
      row.classList.toggle("chosen", destination === view.destination);
      const { shares = [], strength } = scene.row(this.router, destination) ?? {};
      shares.forEach((share, port) => {
        const cell = row.cells[port + 1];
        write(cell, share > 0.001 ? `${Math.round(100 * share) || "<1"}%` : "·");
        cell.style.backgroundSize = `${Math.round(100 * (strength?.[port] ?? 0))}% 3px`;
      });
    }
  }

  reveal(row) {
    if (!row) return;
    const { box } = this;
    const top = row.offsetTop - box.querySelector("thead").offsetHeight;
    const hidden = top < box.scrollTop || row.offsetTop >= box.scrollTop + box.clientHeight;
    if (hidden) box.scrollTop = top;
  }
}

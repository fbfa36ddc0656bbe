// What every page can do: explain a term, and sort, search and scroll a table.

const MULTIPLES = {
  ns: 1e-9, "µs": 1e-6, ms: 1e-3, min: 60, h: 3600, d: 86400, days: 86400,
  million: 1e6, billion: 1e9, trillion: 1e12,
};
const PREFIXES = { k: 1e3, M: 1e6, G: 1e9, T: 1e12 };
const MOST_PINNED = 0.66; // of a table's visible width
const byName = new Intl.Collator("en", { numeric: true }).compare;

function explain(link, tip) {
  tip.firstChild.textContent = link.dataset.term;
  tip.lastChild.textContent = link.dataset.meaning;
  tip.showPopover();
  const word = link.getBoundingClientRect();
  const left = Math.min(word.left, document.documentElement.clientWidth - tip.offsetWidth - 8);
  const below = word.bottom + tip.offsetHeight + 16 < innerHeight;
  tip.style.left = `${scrollX + Math.max(8, left)}px`;
  tip.style.top = `${scrollY + (below ? word.bottom + 6 : word.top - tip.offsetHeight - 6)}px`;
}

// The quantity that a cell opens with, such as "12.3 ± 0.4 ms" or "1 h 30 min"; or else NaN.
function quantity(text) {
  if (text.startsWith("never")) return Infinity;
  const plain = text.replace(/ ± [\d,.]+/, "").replace(/^([\d.,]+) to [\d.,]+/, "$1");
  const found = plain.match(/^[~≈<>+]*(-?[\d,]*\.?\d+(?:e[-+]?\d+)?)(?: ([^\s,]+))?/);
  if (!found) return NaN;
  const unit = found[2] ?? "";
  const prefix = /^.(bit|B)/.test(unit) ? PREFIXES[unit[0]] : 1;
  const number = Number(found[1].replaceAll(",", "")) * (MULTIPLES[unit] ?? prefix ?? 1);
  const more = /^(d|h|min)$/.test(unit) && quantity(plain.slice(found[0].length + 1));
  return number + (more || 0);
}

// Each press moves on: rising, falling, and then the order that the rows came in.
function sort(heading, body, rows) {
  const next = { ascending: "descending", descending: null }[heading.getAttribute("aria-sort")];
  const order = next === undefined ? "ascending" : next;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  if (!order) return body.append(...rows);
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const cells = rows.map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    return { row, text, value: quantity(text) };
  });
  cells.sort((a, b) => isNaN(a.value) - isNaN(b.value) ||
    sign * (a.value - b.value || byName(a.text, b.text)));
  body.append(...cells.map((cell) => cell.row));
}

// A row stays if it holds every word typed, so a link is found by either end or by both.
function search(field, rows) {
  const words = field.value.toLowerCase().split(/\s+/).filter((word) => !/^[-–→]?$/.test(word));
  for (const row of rows) {
    const text = Array.from(row.cells, (cell) => cell.textContent).join("\t").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  field.nextElementSibling.value = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
}

// The columns of names stay in view as the figures scroll, as many as leave room for figures.
function pin(box) {
  let left = 0;
  box.querySelectorAll("thead .label").forEach((heading, column) => {
    const width = heading.getBoundingClientRect().width;
    const fits = !column || left + width <= MOST_PINNED * box.clientWidth;
    box.style.setProperty(`--pin${column}`, fits ? `${left}px` : "auto");
    left += width;
  });
}

const tip = document.getElementById("tip");
document.addEventListener("click", (event) => {
  const link = event.target.closest(".term");
  if (!link || !tip.showPopover) return; // then the link leads to the glossary
  event.preventDefault();
  explain(link, tip);
});
document.addEventListener("focusin", () => tip.hidePopover?.());

for (const sheet of document.querySelectorAll(".sheet")) {
  const box = sheet.querySelector(".rows");
  const body = box.querySelector("tbody");
  const rows = [...body.rows];
  for (const button of box.querySelectorAll("thead button")) {
    button.addEventListener("click", () => sort(button.closest("th"), body, rows));
  }
  sheet.querySelector("input")?.addEventListener("input", (event) => search(event.target, rows));
  const watcher = new ResizeObserver(() => pin(box));
  for (const part of [box, ...box.querySelectorAll("thead .label")]) watcher.observe(part);
}

// One measure through time, for both protocols, with the events shaded.

/** Lines are { colour, points }, and a point is [time, value]. A value of null breaks the line. */
function drawChart(canvas, { title, format, lines, events, from, to, now }) {
  const { pen, width, height } = blank(canvas);
  const [top, base] = [19, height - 14];
  const across = (time) => (width * (time - from)) / (to - from);
  const most = Math.max(0, ...lines.flatMap(({ points }) => points.map(([, value]) => value ?? 0)));
  Object.assign(pen, { font: `11.5px ${FONT}`, textBaseline: "top", textAlign: "left" });
  for (const event of events) {
    pen.fillStyle = "#f9ece8";
    pen.fillRect(across(event.from), top, across(event.to) - across(event.from), base - top);
    stroke(pen, "#8c2f21", 0.7, [across(event.from), top], [across(event.from), base]);
  }
  stroke(pen, "#d9d7d2", 1, [0, base], [width, base]);
  for (const { colour, points } of lines.toReversed()) {
    const pieces = [[]];
    for (const [time, value] of points) {
      if (value === null) pieces.push([]);
      else pieces.at(-1).push([across(time), base - ((base - top - 2) * value) / (most || 1)]);
    }
    for (const [first, ...rest] of pieces.filter((piece) => piece.length)) {
      stroke(pen, colour, 1.7, [first[0] - 1, first[1]], first, ...rest);
    }
  }
  stroke(pen, INK, 1, [across(now), top], [across(now), base]);
  label(pen, most ? `${title}, up to ${format(most)}` : `${title}: none`, 0, 3, INK);
  pen.font = `10.5px ${FONT}`;
  const [first, last] = [from, to].map((time) => moment(time, to - from < 10 ? 1 : 0));
  label(pen, first, 0, base + 3, SOFT);
  let free = width - pen.measureText(last).width;
  label(pen, last, free, base + 3, SOFT);
  // The latest events are named first, for as long as there is room.
  for (const event of events.filter((event) => event.to > from && event.from < to).toReversed()) {
    const length = pen.measureText(event.label).width;
    const left = Math.max(Math.min(across(event.from), free - length - 8), pen.measureText(first).width + 8);
    if (left + length + 6 > free || left + length < across(event.from)) continue;
    label(pen, event.label, (free = left), base + 3, "#8c2f21");
  }
}

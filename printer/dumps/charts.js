// The panels of engine load and of memory. Each part of a chart selects the statement behind it.

const UNITS = { sbuf: "bytes of a partition", psum: "banks" };

const figure = (number, digits = 0) => number.toLocaleString("en-US", { maximumFractionDigits: digits });
const percent = (part, whole) => `${100 * part / (whole || 1)}%`;
const amountOfWork = (engine, work) => `${figure(work)} ${engine === "dma" ? "bytes" : "cycles"}`;

/** A part of a bar or a column. With a focus, its statement may not be on the page. */
function piece(page, id, description, style) {
  const statement = page.byId.get(id), made = element("div", "piece");
  Object.assign(made.style, style);
  made.title = description;
  if (!statement) return made;
  made.title = `${id}: ${statement.title} ${statement.subject}\n${description}`;
  made.classList.toggle("selected", page.selected.includes(statement));
  made.onclick = () => page.select([statement]);
  return made;
}

function enginesPanel(page) {
  const { engines, loads, unpriced, notes } = page.dump.charts;
  const longest = Math.max(...engines.map((engine) => engine.time));
  const cells = engines.flatMap(({ name, work, time }) => {
    const bar = element("div", `load ${name}`);
    for (const load of loads.filter((load) => load.engine === name)) {
      bar.append(piece(page, load.id, amountOfWork(name, load.work), { width: percent(load.time, longest) }));
    }
    return [name, `${time.toFixed(2)} µs`, amountOfWork(name, work)].map((text) => element("span", "", text)).concat(bar);
  });
  const counts = Object.entries(unpriced).map(([name, count]) => `${figure(count)} ${name}`);
  const leftOut = counts.length ? [`Left out, as they have no formula: ${counts.join(", ")}.`] : [];
  return [element("div", "loads", ...cells), element("p", "note", [...notes, ...leftOut].join(" "))];
}

function memoryPanel(page) {
  const charts = page.dump.charts.memories.map(({ name, capacity, peak, columns, tiles }) => {
    // A small peak would be invisible on the scale of the capacity.
    const top = 4 * peak < capacity && name === "sbuf" ? peak : Math.max(peak, capacity);
    const chart = element("div", `profile ${name}`, ...columns.map(({ amount, id }) =>
      piece(page, id, `${figure(amount)} ${UNITS[name]}`, { height: percent(amount, top) })));
    if (capacity <= top) {
      chart.append(Object.assign(element("div", "capacity"), { style: `bottom: ${percent(capacity, top)}` }));
    }
    const heading = `${name.toUpperCase()} over time: at most ${figure(peak)} of ${figure(capacity)} ${UNITS[name]}`;
    const holders = list("At the peak", tiles, (tile) => [
      tile.count > 1 ? `${tile.name} × ${tile.count}` : tile.name, element("span", "note", figure(tile.amount)),
    ]);
    return element("div", "memory", element("div", "", element("h3", "", heading), chart), holders);
  });
  return [charts.length ? element("div", "memories", ...charts) : element("p", "note", "No tile is used on the chip.")];
}

/** What one statement costs, in words. */
function costOf(page, statement) {
  const load = page.dump.charts.loads.find(({ id }) => id === statement.id);
  if (!load) return [];
  const work = load.engine ? `about ${amountOfWork(load.engine, load.work)} on ${load.engine}` : "no published formula";
  return [element("span", "note", `  runs ${load.runs === 1 ? "once" : `${figure(load.runs)} times`}: ${work}`)];
}

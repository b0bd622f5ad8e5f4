// The tabs under the panes. A panel is a title, and a function from the page to what the panel shows.
// It is drawn again whenever the selection changes.

const MOST_LISTED = 50;

const PANELS = [
  { title: "Selection", draw: selectionPanel },
  { title: "Tensors", draw: tensorsPanel },
  { title: "Engines", draw: enginesPanel },
  { title: "Memory", draw: memoryPanel },
  { title: "Findings", draw: findingsPanel, count: (page) => page.dump.findings.length },
];

function link(text, action) {
  return Object.assign(element("button", "link", text), { onclick: action });
}

function statementLink(page, statement) {
  const text = `${statement.id}: ${statement.title ?? "alloc"} ${statement.subject ?? ""}`.trim();
  return link(text, () => page.select([statement]));
}

function list(title, items, draw) {
  const rows = items.slice(0, MOST_LISTED).map((item) => element("li", "", ...draw(item)));
  if (items.length > MOST_LISTED) rows.push(element("li", "note", `and ${items.length - MOST_LISTED} more`));
  return element("div", "", element("h3", "", title), element("ul", "", ...rows));
}

function selectionPanel(page) {
  const drawn = page.selected.filter((statement) => statement.title);
  const shown = drawn.length ? drawn : page.selected;
  if (!shown.length) return [element("p", "note", "Click a line of code or a node. ↑ and ↓ step through the graph.")];
  if (shown.length > 1) {
    return [list(`${shown.length} statements`, shown, (s) => [statementLink(page, s), element("span", "note", s.text)])];
  }
  const [statement] = shown;
  const edges = (title, near, far) => {
    const own = page.dump.edges.filter((edge) => edge[near] === statement.id);
    return list(title, own.sort((a, b) => carriesValues(b) - carriesValues(a)), (edge) => {
      const loop = page.byId.get(edge.carried_by);
      const why = `${edge.kind} on ${page.dump.tensors[edge.tensor].printed_name}`;
      return [
        statementLink(page, page.byId.get(edge[far])),
        element("span", "note", loop ? `${why}, carried by ${loop.variable ?? loop.title}` : why),
      ];
    });
  };
  const stack = list("Source", statement.source, (place) => [
    link(`${baseName(place.file)}:${place.line}`, () => page.showSource(place)),
    element("span", "note", place.function),
  ]);
  const columns = [stack, edges("Depends on", "sink", "source"), edges("Comes before", "source", "sink")];
  const findings = page.dump.findings.filter(({ id }) => id === statement.id).map((found) => finding(page, found));
  const heading = element("p", "ir", statement.text, ...costOf(page, statement));
  return [heading, ...findings, element("div", "columns", ...columns)];
}

function tensorsPanel(page) {
  const rows = page.dump.tensors.map((tensor) => {
    const name = link(tensor.printed_name, () => page.select(page.usersOf(tensor.id)));
    const cells = [name, `${tensor.dtype}[${tensor.shape.join(", ")}]`, tensor.memory, tensor.label];
    return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
  });
  const table = element("table");
  for (const row of rows) table.append(row);
  return [table];
}

function finding(page, { id, severity, code, message, fix, place }) {
  const statement = page.byId.get(id);
  return element(
    "p", "finding",
    statement ? link(baseName(place), () => page.select([statement])) : baseName(place),
    element("b", severity, ` ${severity}[${code}] `), message, element("span", "note", fix ? `  Fix: ${fix}` : ""),
  );
}

function findingsPanel(page) {
  const { findings } = page.dump;
  return findings.length ? findings.map((found) => finding(page, found)) : [element("p", "note", "Lint finds nothing.")];
}

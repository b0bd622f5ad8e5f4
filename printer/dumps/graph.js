// The graph: program order down the page, a lane for each engine, and loops as nested boxes that fold.

const ROW = 22, LANE = 46, MARGIN = 22, INDENT = 12, DOT = 5;
const FAR = 30; // An edge over more rows than this is faint until one of its ends is selected.
const ENGINES = ["dma", "tensor", "vector", "scalar", "gpsimd", "sync"];
const NO_ENGINE = "data";

function shape(tag, className, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.setAttribute("class", className);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const carriesValues = (edge) => edge.kind === "flow" || edge.kind === "accumulator";
const isScope = (statement) => !["Instruction", "Alloc", "Argument", "Return"].includes(statement.kind);

class Graph {
  constructor(dump, byId, select) {
    Object.assign(this, { dump, byId, select, folded: new Set(), selected: [], found: [], showsOrdering: false });
    this.flags = new Map(); // The severities of each statement's findings.
    this.children = new Map();
    for (const statement of dump.statements) if (statement.title) append(this.children, statement.parent, statement);
    const used = new Set(dump.statements.map((statement) => statement.engine));
    this.lanes = [NO_ENGINE, ...ENGINES.filter((engine) => used.has(engine))];
    this.width = this.lanes.length * LANE + MARGIN;
    this.root = document.getElementById("rows");
    const header = document.getElementById("lanes");
    header.append(...this.lanes.map((lane) => element("span", lane, lane)));
    this.root.parentElement.onscroll = (event) => { header.scrollLeft = event.target.scrollLeft; };
    const sizes = { row: ROW, lane: LANE, margin: MARGIN, lanes: this.width };
    for (const [name, size] of Object.entries(sizes)) header.parentElement.style.setProperty(`--${name}`, `${size}px`);
  }

  *outwards(statement) {
    for (; statement; statement = this.byId.get(statement.parent)) yield statement;
  }

  /** The statement's own row, or that of the folded loop that hides it. */
  rowOf(statement) {
    for (const outer of this.outwards(statement)) if (this.rows.has(outer)) return this.rows.get(outer);
  }

  *inside(statement) {
    for (const child of this.children.get(statement.id) ?? []) {
      yield child;
      yield* this.inside(child);
    }
  }

  foldFrom(depth) {
    const scopes = this.dump.statements.filter(isScope);
    this.folded = new Set(scopes.filter((scope) => [...this.outwards(scope)].length > depth));
    this.draw();
  }

  draw() {
    this.rows = new Map();
    this.count = 0;
    const content = this.block(null, 0);
    this.canvas = shape("svg", "", { width: this.width, height: this.count * ROW });
    this.drawEdges();
    for (const row of this.rows.values()) this.drawDots(row);
    this.root.replaceChildren(content, this.canvas);
    this.highlight();
  }

  block(parent, depth) {
    const block = element("div");
    let inElse = false;
    for (const statement of this.children.get(parent) ?? []) {
      if (statement.in_else && !inElse) {
        inElse = true;
        block.append(this.line("row else", depth - 1, element("span", "toggle"), element("span", "title", "else")));
      }
      const row = this.row(statement, depth);
      if (!isScope(statement)) {
        block.append(row);
        continue;
      }
      const box = element("div", statement.kind === "If" ? "scope branch" : "scope", row);
      box.style.setProperty("--inset", `${4 + 3 * depth}px`);
      if (!this.folded.has(statement)) box.append(this.block(statement.id, depth + 1));
      block.append(box);
    }
    return block;
  }

  line(className, depth, ...parts) {
    const line = element("div", className, ...parts);
    line.style.paddingLeft = `${this.width + depth * INDENT}px`;
    this.count += 1;
    return line;
  }

  row(statement, depth) {
    const parts = [element("span", "title", statement.title), element("span", "subject", statement.subject)];
    const isFolded = this.folded.has(statement);
    const hidden = isFolded ? [...this.inside(statement)].filter((inner) => !isScope(inner)) : [];
    if (isScope(statement)) {
      const toggle = element("button", "toggle", isFolded ? "▸" : "▾");
      toggle.ariaExpanded = !isFolded;
      toggle.ariaLabel = `Fold ${statement.title}`;
      toggle.onclick = (event) => {
        event.stopPropagation();
        if (!this.folded.delete(statement)) this.folded.add(statement);
        this.draw();
      };
      parts.unshift(toggle);
      if (isFolded) parts.push(element("span", "count", `${hidden.length} inside`));
    }
    const y = (this.count + 0.5) * ROW;
    const line = this.line("row", depth, ...parts);
    line.classList.add(...new Set([statement, ...hidden].flatMap((inner) => this.flags.get(inner) ?? [])));
    line.dataset.id = statement.id;
    line.title = statement.text;
    line.onclick = () => this.select([statement], this);
    const lanes = new Set((isScope(statement) ? hidden : [statement]).map((inner) => inner.engine ?? NO_ENGINE));
    this.rows.set(statement, { statement, line, y, lanes });
    return line;
  }

  x(lane) {
    return MARGIN + (this.lanes.indexOf(lane) + 0.5) * LANE;
  }

  drawDots({ statement, y, lanes }) {
    for (const lane of lanes) {
      const square = { x: this.x(lane) - DOT, y: y - DOT, width: 2 * DOT, height: 2 * DOT };
      this.canvas.append(shape("rect", `dot ${lane}`, { ...square, rx: isScope(statement) ? 1 : DOT }));
    }
  }

  drawEdges() {
    this.curves = new Map();
    for (const edge of this.dump.edges) {
      if (!this.showsOrdering && !carriesValues(edge)) continue;
      const ends = [edge.source, edge.sink].map((id) => this.byId.get(id));
      const [from, to] = ends.map((end) => this.rowOf(end));
      if (from === to && this.folded.has(from.statement)) continue;
      const [fromLane, toLane] = ends.map((end) => end.engine ?? NO_ENGINE);
      from.lanes.add(fromLane);
      to.lanes.add(toLane);
      const isCarried = edge.carried_by !== null;
      const style = [
        "edge", this.dump.tensors[edge.tensor].memory.replace(/.*_/, ""), carriesValues(edge) ? edge.kind : "ordering",
        isCarried ? "carried" : "", Math.abs(to.y - from.y) > FAR * ROW ? "far" : "",
      ].join(" ");
      const d = curve(this.x(fromLane), from.y, this.x(toLane), to.y, isCarried);
      if (this.curves.has(style + d)) continue;
      const path = shape("path", style, { d });
      this.curves.set(style + d, { path, from, to });
      if (path.classList.contains("far")) this.canvas.prepend(path);
      else this.canvas.append(path);
    }
  }

  /** Unfolds what hides the statement, and scrolls to it. */
  reveal(statement) {
    const hiding = [...this.outwards(statement)].slice(1).filter((outer) => this.folded.delete(outer));
    if (hiding.length) this.draw();
    const row = this.rowOf(statement);
    if (row) reveal(row.line);
  }

  highlight() {
    const [selected, found] = [this.selected, this.found].map((some) => new Set(some.map((s) => this.rowOf(s))));
    const related = new Set();
    for (const { path, from, to } of this.curves.values()) {
      if (path.classList.toggle("active", selected.has(from) || selected.has(to))) related.add(from).add(to);
    }
    this.canvas.classList.toggle("has-selection", related.size > 0);
    for (const row of this.rows.values()) {
      row.line.classList.toggle("selected", selected.has(row));
      row.line.classList.toggle("related", related.has(row) && !selected.has(row));
      row.line.classList.toggle("found", found.has(row));
    }
  }
}

/** A path with an arrowhead. Edges that go with the program bow to the right, and carried ones to the left. */
function curve(x0, y0, x1, y1, isCarried) {
  const rows = Math.abs(y1 - y0) / ROW, middle = (y0 + y1) / 2;
  const bow = Math.min(LANE * 0.8, 7 + 7 * Math.log2(1 + rows));
  let controls;
  if (!rows) controls = [x0 - 26, y0 + 16, x1 - 26, y1 - 16];
  else if (isCarried) controls = [Math.min(x0, x1) - bow - 8, y0, Math.min(x0, x1) - bow - 8, y1];
  else if (rows === 1) controls = [(2 * x0 + x1) / 3, middle, (x0 + 2 * x1) / 3, middle];
  else if (x0 === x1) controls = [x0 + bow, y0 + ROW / 2, x1 + bow, y1 - ROW / 2];
  else controls = [x0 + Math.sign(x1 - x0) * bow, y0 + ROW / 2, x0 + Math.sign(x1 - x0) * bow, y1 - ROW / 2];
  const angle = Math.atan2(controls[3] - y1, controls[2] - x1);
  const step = (x, y, turn, length) => [x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn)];
  const tip = step(x1, y1, 0, DOT + 1);
  return `M${x0},${y0} C${controls} ${tip} M${step(...tip, 0.5, 5)} L${tip} L${step(...tip, -0.5, 5)}`;
}

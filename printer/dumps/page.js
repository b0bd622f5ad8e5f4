// Ties the panes together: one selection, shown in all of them.

const MOST_OPEN_ROWS = 2000; // A larger graph starts with its loops folded.

const baseName = (path) => path.split(/[\\/]/).pop();
const $ = (selector) => document.querySelector(selector);

class Page {
  constructor(dump) {
    this.dump = dump;
    this.byId = new Map(dump.statements.map((statement) => [statement.id, statement]));
    this.selected = [];
    const select = (statements, origin) => this.select(statements, origin);
    const printedLines = new Map(), sourceLines = new Map(dump.files.map((file) => [file.name, new Map()]));
    for (const statement of dump.statements) {
      for (const line of statement.printed_lines) append(printedLines, line, statement);
      for (const place of statement.source) append(sourceLines.get(place.file), place.line, statement);
    }
    this.printed = new Code(dump.printed, printedLines, select);
    this.sources = new Map(dump.files.map(({ name, lines }) => [
      name, new Code(lines.length ? lines : ["# This file could not be read."], sourceLines.get(name), select),
    ]));
    this.graph = new Graph(dump, this.byId, select);
    $("#printed .scroll").append(this.printed.root);
    this.flagFindings();
    this.graph.foldFrom(dump.statements.length > MOST_OPEN_ROWS ? 0 : Infinity);
    this.addControls();
    this.showPanel(PANELS[0]);
    const first = dump.statements.find((statement) => statement.source.length);
    if (first) this.showSource(first.source.at(-1));
  }

  flagFindings() {
    for (const { id, severity } of this.dump.findings) {
      const statement = this.byId.get(id);
      if (!statement) continue;
      append(this.graph.flags, statement, severity);
      const lines = statement.source.slice(0, 1).map(({ file, line }) => this.sources.get(file).lines[line - 1]);
      for (const line of [...lines, this.printed.lines[statement.printed_lines[0] - 1]]) line?.classList.add(severity);
    }
  }

  addControls() {
    for (const name of this.sources.keys()) $("#files").append(Object.assign(new Option(baseName(name), name), { title: name }));
    $("#files").onchange = (event) => this.showSource({ file: event.target.value, line: 1 });
    $("#fold").onclick = () => this.graph.foldFrom(0);
    $("#unfold").onclick = () => this.graph.foldFrom(Infinity);
    $("#ordering").onchange = (event) => {
      this.graph.showsOrdering = event.target.checked;
      this.graph.draw();
    };
    $("#theme").onclick = () => {
      const style = document.documentElement.style;
      const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      style.colorScheme = isDark ? "light" : "dark";
    };
    for (const panel of PANELS) {
      const count = panel.count?.(this);
      $("#tabs").append(link(count ? `${panel.title} (${count})` : panel.title, () => this.showPanel(panel)));
    }
    $("#search").oninput = (event) => this.search(event.target.value);
    document.onkeydown = (event) => this.press(event);
  }

  press(event) {
    const isSearching = event.target === $("#search"), direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isSearching && event.key === "Enter") this.step(this.graph.found, event.shiftKey ? -1 : 1);
    else if (!isSearching && event.key === "/") $("#search").focus();
    else if (direction && event.target !== $("#files")) this.step([...this.graph.rows.keys()], direction);
    else return event.key === "Escape" ? this.select([]) : undefined;
    event.preventDefault();
  }

  /** Selects the statement after, or before, the selected one. */
  step(statements, direction) {
    const current = this.selected.at(-1)?.id ?? -1;
    const next = direction > 0
      ? statements.find((statement) => statement.id > current) ?? statements[0]
      : statements.findLast((statement) => statement.id < current) ?? statements.at(-1);
    if (next) this.select([next]);
  }

  search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.graph.found = this.dump.statements.filter((statement) => {
      const names = statement.tensors.map((id) => this.dump.tensors[id].name);
      const text = [statement.text, statement.title, ...names].join(" ").toLowerCase();
      return words.length && statement.title && words.every((word) => text.includes(word));
    });
    $("#matches").textContent = words.length ? `${found.length} found` : "";
    this.select(found.slice(0, 1));
  }

  usersOf(tensor) {
    return this.dump.statements.filter((statement) => statement.tensors.includes(tensor));
  }

  /** The pane that was clicked, `origin`, stays where it is. */
  select(statements, origin) {
    this.selected = [...new Set(statements)];
    const drawn = this.selected.filter((statement) => statement.title);
    // An allocation has no node, so the graph shows what uses the tensor.
    const nodes = drawn.length ? drawn : this.selected.flatMap((alloc) => this.usersOf(alloc.tensor));
    this.graph.selected = nodes.filter((statement) => statement.title);
    this.graph.highlight();
    this.printed.mark(new Map(this.selected.flatMap((s) => s.printed_lines.map((line) => [line, "selected"]))));
    for (const [file, code] of this.sources) {
      const places = (from, to) => this.selected.flatMap((s) => s.source.slice(from, to)).filter((p) => p.file === file);
      code.mark(new Map([
        ...places(1).map((place) => [place.line, "related"]),
        ...places(0, 1).map((place) => [place.line, "selected"]),
      ]));
    }
    const first = drawn[0] ?? this.selected[0];
    if (first && origin !== this.printed) this.printed.reveal(first.printed_lines[0]);
    if (this.graph.selected.length && origin !== this.graph) this.graph.reveal(this.graph.selected[0]);
    if (first?.source.length && (origin === this.printed || !(origin instanceof Code))) this.showSource(first.source[0]);
    this.showPanel(this.panel);
  }

  showSource({ file, line }) {
    const code = this.sources.get(file);
    if (!code.root.isConnected) $("#source .scroll").replaceChildren(code.root);
    $("#files").value = file;
    code.reveal(line);
  }

  showPanel(panel) {
    this.panel = panel;
    [...$("#tabs").children].forEach((tab, position) => tab.classList.toggle("current", PANELS[position] === panel));
    $("#panel").replaceChildren(...panel.draw(this));
  }
}

new Page(JSON.parse($("#data").textContent));

// A pane of numbered lines of Python. Text only ever reaches the page as text nodes.

const INDENT_SHOWN = 8, GUTTER_CHARACTERS = 5;

function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

/** Scrolls a pane up or down, if that is needed to show the element. */
function reveal(target) {
  const pane = target.closest(".scroll");
  const inner = target.getBoundingClientRect(), outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.top + pane.clientHeight) {
    pane.scrollTop += inner.top - outer.top - pane.clientHeight / 3;
  }
}

const TOKENS = new RegExp([
  /(?<comment>#.*)/,
  /(?<string>"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/,
  /\b(?<keyword>and|as|assert|class|def|elif|else|for|from|if|import|in|is|lambda|not|or|return|while|with)\b/,
  /\b(?<number>\d[\w.]*|True|False|None)\b/,
  /\b(?<call>(?:nisa|nl|ncc)\.\w+)(?=\()/,
].map((part) => part.source).join("|"), "g");

class Code {
  /** `statements` maps a line's number to the statements that it made. */
  constructor(lines, statements, select) {
    this.lines = lines.map(() => element("div", "line"));
    this.root = element("div", "code");
    this.marked = [];
    this.colour(lines.join("\n"));
    this.lines.forEach((line, position) => {
      this.root.append(line);
      line.dataset.line = position + 1;
      const own = statements.get(position + 1);
      if (!own) return;
      line.classList.add("linked");
      line.onclick = () => select(own, this);
    });
  }

  colour(text) {
    let line = 0, done = 0;
    const put = (piece, kind) => piece.split("\n").forEach((part, position) => {
      if (position) line += 1;
      if (part) this.lines[line].append(kind ? element("span", kind, part) : part);
    });
    for (const match of text.matchAll(TOKENS)) {
      put(text.slice(done, match.index));
      put(match[0], Object.keys(match.groups).find((kind) => match.groups[kind]));
      done = match.index + match[0].length;
    }
    put(text.slice(done));
  }

  /** `kinds` maps a line's number to the class that it gets. */
  mark(kinds) {
    for (const [line, kind] of this.marked) line.classList.remove(kind);
    this.marked = [...kinds].map(([number, kind]) => [this.lines[number - 1], kind]).filter(([line]) => line);
    for (const [line, kind] of this.marked) line.classList.add(kind);
  }

  reveal(number) {
    const line = this.lines[number - 1];
    if (!line) return;
    reveal(line);
    // Deep in a nest of loops, half of the pane would be indentation.
    const indent = line.textContent.search(/\S/), gutter = parseFloat(getComputedStyle(line, "::before").width);
    this.root.parentElement.scrollLeft = (indent - INDENT_SHOWN) * gutter / GUTTER_CHARACTERS;
  }
}

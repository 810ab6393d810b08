// The legend. A click picks a class out; the others fade, and no click or lasso takes them.
const SEARCH_FROM = 20, MOST_LISTED = 200; // classes

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children); // strings become text, never HTML
  return node;
}

function button(title, onclick) {
  return Object.assign(element("button", "", title), { onclick });
}

function swatch({ colour, symbol, size }) {
  const node = element("i", `swatch ${symbol}`);
  Object.assign(node.style, { color: colour, scale: Math.min(size, 1.3) });
  return node;
}

class Legend {
  constructor(map) {
    this.map = map;
    this.picked = new Set();
    this.entries = [];
    this.list = element("div", "entries");
    this.search = Object.assign(element("input", ""), { placeholder: "Find a label", ariaLabel: "Find a label" });
    this.search.oninput = () => this.filter();
    this.search.onkeydown = (event) => event.stopPropagation(); // Streamlit has shortcuts on plain letters
    this.node = element("div", "legend", this.search, this.list);
  }

  shows(code) {
    return !this.picked.size || this.picked.has(code);
  }

  update({ classes, members }) {
    const counts = new Uint32Array(classes.length);
    for (const code of members) counts[code]++;
    // A choice outlives a new colouring where the classes stay, as between before and after.
    const same = (code) => counts[code] && classes[code]?.name === this.classes[code].name;
    this.picked = new Set([...this.picked].filter(same));
    this.classes = classes;
    this.counts = counts;
    this.entries = [...classes.keys()].filter((code) => counts[code]);
    if (this.entries.length > MOST_LISTED) this.entries.sort((a, b) => counts[b] - counts[a]);
    this.nodes = new Map();
    this.list.replaceChildren();
    this.search.hidden = this.entries.length < SEARCH_FROM;
    this.filter();
  }

  pick(codes) {
    this.picked = codes;
    this.filter();
    this.map.restyle();
  }

  filter() {
    const wanted = this.search.hidden ? "" : this.search.value.trim().toLowerCase();
    const found = this.entries.filter((code) => this.classes[code].name.toLowerCase().includes(wanted));
    const shown = found.slice(0, MOST_LISTED).map((code) => this.entry(code));
    const more = found.length - shown.length;
    if (more) shown.push(element("span", "name", `and ${more.toLocaleString("en")} more`));
    // An entry that is put back would lose the keyboard's focus.
    const same = shown.length === this.list.children.length &&
      shown.slice(0, MOST_LISTED).every((node, at) => node === this.list.children[at]);
    if (!same) this.list.replaceChildren(...shown);
    else if (more) this.list.lastChild.replaceWith(shown.at(-1));
  }

  entry(code) {
    if (!this.nodes.has(code)) {
      const look = this.classes[code];
      const made = element("button", "entry", swatch(look), element("span", "name", look.name),
        element("span", "count", this.counts[code].toLocaleString("en")));
      made.onclick = () => this.pick(this.picked.delete(code) ? this.picked : this.picked.add(code));
      this.nodes.set(code, made);
    }
    const node = this.nodes.get(code);
    node.ariaPressed = this.picked.has(code);
    node.classList.toggle("faded", !this.shows(code));
    return node;
  }
}

// A field that finds a name among thousands as one types, or takes a new one.
const MATCHES = 7;
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function face(url, className) {
  const node = element("span", `face ${className}`, picture(url, ""));
  if (node.firstChild) node.firstChild.onerror = () => node.replaceChildren();
  return node;
}

class NameField {
  // `choose` is given the name. `note` gives a warning to stand beside a name, or "".
  constructor({ placeholder, key, choose, note }) {
    Object.assign(this, { choose, note, names: [], first: [], rows: [], at: 0 });
    this.input = Object.assign(document.createElement("input"), { placeholder, ariaLabel: placeholder, maxLength: 200, role: "combobox", autocomplete: "off" });
    this.list = Object.assign(element("div", "matches"), { role: "listbox" });
    this.node = element("div", "name-field", element("label", "option", key ? element("kbd", "", key) : null, this.input), this.list);
    this.input.oninput = () => this.search();
    this.input.onblur = () => this.close();
    this.input.onkeydown = (event) => this.key(event);
    this.list.onmousedown = (event) => event.preventDefault(); // or the field would close first
  }

  async load(url) {
    if (url === this.url) return;
    this.url = url;
    const names = await fetch(url).then((reply) => reply.json()).catch(() => null);
    if (url !== this.url) return;
    this.loaded = true;
    if (names) this.names = names.map((name) => [name, fold(name)]);
    else this.url = null;
    if (this.input.value && !this.rows.length) this.search();
  }

  // The name itself, then those of the caption, then those with words that begin as typed.
  search() {
    const typed = this.input.value.trim().replace(/\s+/g, " "), query = fold(typed), words = query.split(" ");
    const rank = ([name, folded]) => folded === query ? 0 : this.first.includes(name) ? 1
      : words.every((word) => folded.startsWith(word) || folded.includes(` ${word}`)) ? 2 : 3;
    const ranks = [[], [], [], []];
    for (const entry of typed ? this.names : []) {
      if (words.every((word) => entry[1].includes(word))) ranks[rank(entry)].push(entry[0]);
    }
    const known = ranks[0].some((name) => name.toLowerCase() === typed.toLowerCase());
    this.rows = ranks.flatMap((names) => names.slice(0, MATCHES)).slice(0, MATCHES).map((name) => ({ name }));
    if (typed && !known && this.loaded) this.rows.push({ name: typed, isNew: true });
    this.at = 0;
    this.draw();
  }

  draw() {
    this.input.ariaExpanded = this.rows.length > 0;
    this.list.replaceChildren(...this.rows.map(({ name, isNew }, at) => {
      const row = element("div", "match", isNew ? element("span", "faint", "New name") : null,
        element("b", "", name), element("span", "warning", this.note(name)));
      return Object.assign(row, { role: "option", ariaSelected: at === this.at, onclick: () => this.take(name) });
    }));
  }

  key(event) {
    event.stopPropagation(); // Streamlit has shortcuts of its own on plain letters
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") this.input.blur();
    else if (event.key === "Enter" && this.rows.length) this.take(this.rows[this.at].name);
    else if (step && this.rows.length) {
      event.preventDefault();
      this.at = (this.at + step + this.rows.length) % this.rows.length;
      this.draw();
    }
  }

  take(name) {
    this.input.blur();
    this.choose(name);
  }

  close() {
    if (!document.hasFocus()) return; // a name may be looked up in another window
    this.input.value = "";
    this.search();
  }
}

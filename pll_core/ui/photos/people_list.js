// Review by person. The faces stay put until a decision or another choice, and a decision names
// the very faces that are drawn, with the state that they were drawn from.
const POLL_MS = 1500;

class PeopleList {
  constructor(parent) {
    this.root = parent.appendChild(element("div", "photos people"));
    this.channel = new Channel(this.root);
    this.search = Object.assign(document.createElement("input"), { type: "search", placeholder: "Find a name", ariaLabel: "Find a name" });
    this.search.oninput = () => this.find();
    this.search.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit has shortcuts of its own on plain letters
      if (event.key === "Enter" && this.channel.idle) this.entries.querySelector("button")?.click();
    };
    this.field = new NameField({ placeholder: "", choose: (name) => this.give(name), note: (name) => this.clash(name) });
    for (const name of ["tabs", "entries", "listPages", "heading", "actions", "ticks", "notes", "tiles", "pages"]) this[name] = element("div", name);
    this.bar = element("div", "bar", this.actions, this.field.node, this.ticks);
    this.root.append(
      element("div", "list", this.tabs, element("label", "option", this.search), this.entries, this.listPages),
      element("div", "person", this.heading, this.bar, this.notes, this.tiles, this.pages));
  }

  button(className, act, ...content) {
    const node = element("button", className, ...content);
    node.onclick = (event) => {
      node.blur(); // or a held Enter would press it again
      if (event.detail < 2 || className === "turn") act();
    };
    return node;
  }

  show(parameters) {
    this.channel.send({ action: "show", parameters });
  }

  // One search is on its way at a time, and the next has all that was typed meanwhile.
  find() {
    if (this.channel.idle && this.search.value !== this.data.query) this.show({ name: this.search.value, list: null, "list-page": null });
  }

  decide(command) {
    if (this.channel.unsaved) return;
    this.channel.send(command);
    this.root.classList.add("saving");
  }

  get tickable() {
    return this.person.rows.filter(({ gold }) => !gold);
  }

  get chosen() {
    return this.tickable.filter(({ item }) => this.ticked.has(item));
  }

  label(tiles, more) {
    if (tiles.length) this.decide({ action: "label", items: tiles.map(({ item }) => item), seen: this.seen, ...more });
  }

  give(label) {
    if (!this.chosen.length) return this.notes.replaceChildren(...messages({ error: "Not saved. Tick some faces first." }));
    this.label(this.chosen, { label, whole: this.person.kind === "group" });
  }

  // Whether giving the ticked faces this name would put it on two faces of a photo.
  clash(name) {
    const clashes = this.chosen.filter(({ beside }) => beside.some(([item, label]) => label === name || this.ticked.has(item)));
    const photos = new Set(clashes.map(({ photo }) => photo)).size;
    return photos ? `twice in ${photos} photo${photos > 1 ? "s" : ""}` : "";
  }

  update(data, trigger) {
    if (!this.channel.receive(data, trigger) || this.channel.unsaved) return;
    const before = this.data, answered = this.channel.answered, decided = DECISIONS.includes(answered?.action);
    const asked = answered?.action === "show" && ["person", "page"].some((name) => name in answered.parameters);
    this.data = data;
    this.root.classList.remove("saving");
    if (!before || (!answered && data.query !== before.query)) this.search.value = data.query;
    if (JSON.stringify([data.people, data.totals, data.unnamed]) !== this.listed) this.drawList(data);
    if (!before || decided || asked || !this.person || data.view !== before.view) this.drawPerson(data, decided);
    this.notes.replaceChildren(...messages(data));
    this.recount();
    this.field.load(data.names);
    this.find();
    clearTimeout(this.timer);
    if (data.poll) this.timer = setTimeout(() => this.channel.idle && this.channel.send({ action: "poll" }), POLL_MS);
  }

  pager({ page, pages }, parameter) {
    const turn = (to, words) => Object.assign(this.button("turn", () => this.show({ [parameter]: to }), words), { disabled: to < 1 || to > pages });
    return pages > 1 ? [turn(page - 1, "Previous"), element("span", "faint", `${page.toLocaleString("en")} of ${pages.toLocaleString("en")}`), turn(page + 1, "Next")] : [];
  }

  drawList({ people, totals, unnamed }) {
    this.listed = JSON.stringify([people, totals, unnamed]);
    const tab = (words, count, list) => this.button(Boolean(list) === unnamed ? "current" : "", () => {
      this.search.value = "";
      this.show({ list, name: null, "list-page": null, person: null, face: null, page: null });
    }, words, element("span", "faint", count.toLocaleString("en")));
    this.tabs.replaceChildren(tab("Named", totals[0], null), tab("Unnamed", totals[1], "unnamed"));
    this.entries.replaceChildren(...people.rows.map((entry) => this.button(entry.chosen ? "entry current" : "entry",
      () => this.show({ ...entry.place, page: null }), face(entry.picture, "small"),
      element("div", "", element("b", "", entry.title), element("div", "faint", entry.facts)))));
    if (!people.rows.length) this.entries.append(element("div", "faint", unnamed ? "Every face has a name." : "No name matches."));
    if (people.page !== this.listPage) this.entries.scrollTop = 0;
    this.listPage = people.page;
    this.listPages.replaceChildren(...this.pager(people, "list-page"));
  }

  // Ticks outlast a reload, as the faces that differ from how this person's begin.
  drawPerson({ person, seen, project }, decided) {
    if (decided) sessionStorage.removeItem(this.store);
    Object.assign(this, { person, seen, anchor: null });
    this.bar.hidden = !person?.rows.length;
    if (!person) return [this.heading, this.tiles, this.pages].forEach((part) => part.replaceChildren());
    const whole = person.kind === "group";
    this.store = `pll-ticks/${project}/${whole ? "unnamed" : `${person.kind}/${person.title}`}`;
    const turned = new Set(JSON.parse(sessionStorage.getItem(this.store) ?? "[]"));
    this.ticked = new Set(this.tickable.map(({ item }) => item).filter((item) => turned.has(item) !== whole));
    const advice = whole ? "Untick any face of someone else, and name the rest at once." : person.rows.length ? "The least sure come first." : "No face has this name.";
    const examples = person.examples.length ? element("div", "alike", element("span", "faint", person.alike), ...person.examples.map((url) => face(url, "small"))) : null;
    this.heading.replaceChildren(...[element("h2", "", dot(person.colour), person.title), element("span", "faint", `${person.facts}. ${advice}`), examples].filter(Boolean));
    this.field.input.placeholder = this.field.input.ariaLabel = person.kind === "named" ? "Give another name" : "Give a name";
    this.tiles.replaceChildren(...person.rows.map((shown) => this.tile(shown)));
    this.pages.replaceChildren(...this.pager(person, "page"));
  }

  tick(tiles, on) {
    const whole = this.person.kind === "group", turned = new Set(JSON.parse(sessionStorage.getItem(this.store) ?? "[]"));
    for (const { item } of this.channel.unsaved ? [] : tiles) {
      this.ticked[on ? "add" : "delete"](item);
      turned[on === whole ? "delete" : "add"](item);
    }
    sessionStorage.setItem(this.store, JSON.stringify([...turned]));
    this.recount();
  }

  recount() {
    if (!this.person) return;
    const { kind, label, alike, rows } = this.person, { none, noFace } = this.data.outcomes, chosen = this.chosen, count = chosen.length;
    rows.forEach(({ item }, at) => (this.tiles.children[at].querySelector("input").checked = this.ticked.has(item)));
    const act = (className, words, tiles, more) => Object.assign(this.button(className, () => this.label(tiles, more), ...[words].flat()), { disabled: !tiles.length });
    const open = this.tickable.filter(({ checked }) => !checked), all = count === this.tickable.length;
    const confirm = count || kind === "group" ? act(kind === "named" ? "primary" : "", kind === "named" ? `Confirm ${count}` : label === none ? `Leave ${count} unnamed` : `Confirm ${count}`, chosen, { label })
      : act(kind === "named" ? "primary" : "", open.length ? `Confirm all ${open.length}${this.person.pages > 1 ? " shown" : ""}` : "All checked", open, { label });
    const fresh = element("div", "", ...[
      alike && act("primary", [`Name ${count} as ${alike}`, this.clash(alike) ? element("small", "", `(${this.clash(alike)})`) : null], chosen, { label: alike, whole: true }),
      confirm,
      kind === "named" && act("", count ? `Reject ${count}` : "Reject", chosen, { label: none, rejected: label }),
      label !== noFace && act("", "Not a face", chosen, { label: noFace }),
    ].filter(Boolean));
    const tools = element("div", "", this.button("", () => this.tick(this.tickable, !all), all ? "Untick all" : "Tick all"),
      Object.assign(this.button("", () => this.decide({ action: "undo", target: this.data.last }), "Undo"), { disabled: !this.data.last }));
    const state = JSON.stringify([this.seen, rows.map(({ item }) => item), [...this.ticked], Boolean(this.data.last), label]);
    if (state === this.counted) return; // a button must outlast a poll in mid-click
    this.counted = state;
    this.actions.replaceChildren(...fresh.childNodes);
    this.ticks.replaceChildren(...tools.childNodes);
  }

  tile(shown) {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", ariaLabel: shown.item, disabled: shown.gold });
    box.onclick = (event) => {
      const tiles = this.tickable, at = tiles.indexOf(shown), from = event.shiftKey ? (this.anchor ?? at) : at;
      this.anchor = at;
      this.tick(tiles.slice(Math.min(from, at), Math.max(from, at) + 1), box.checked);
    };
    const link = shown.photo && Object.assign(element("a", "", "Photo"), { href: `${this.data.link}&photo=${encodeURIComponent(shown.photo)}`, title: shown.photo });
    if (link) link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.channel.send({ action: "photo", photo: shown.photo });
    };
    const image = face(shown.picture, "tall");
    if (image.firstChild) image.firstChild.loading = "lazy";
    const twice = this.person.kind === "named" && shown.beside.some(([, label]) => label === this.person.label);
    const tile = element("div", "tile", element("label", "", image, box),
      element("div", "under", element("span", "", shown.status), link || null),
      twice ? element("div", "warning", "twice in its photo") : null,
      shown.alike ? this.button("like", () => this.label([shown], { label: shown.alike }), `Name as ${shown.alike}`) : null);
    tile.dataset.item = shown.item;
    return tile;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.list ??= new PeopleList(parentElement);
  parentElement.list.update(data, setTriggerValue);
}

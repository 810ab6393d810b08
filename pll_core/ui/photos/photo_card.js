// Review by photo. A key's effect is painted at once. One decision is on its way at a time, and
// later keys wait in line; they are dropped if the photo then looks other than it was painted.
const KEYS = {
  enter: "confirm", a: "confirm", n: "none", f: "noFace", x: "unsure", w: "swap", d: "draw", s: "skip", b: "back", u: "undo",
  o: "other", e: "enlarge", delete: "erase", escape: "cancel", arrowleft: "left", arrowright: "right",
};
const LOCAL = ["left", "right", "pick", "cancel", "draw", "enlarge"];
const TYPED_INTO = "input, textarea, [role=listbox], [role=dialog]";
const POLL_MS = 1500;
const GREY = "#7d8886";

class PhotoCard {
  constructor(parent) {
    this.root = parent.appendChild(element("div", "photos"));
    this.channel = Object.assign(new Channel(this.root), { held: () => this.line.length > 0 });
    Object.assign(this, { line: [], mode: "", note: "", changedAt: -Infinity, painted: true });
    this.stage = new Stage({ pick: (item) => this.click({ do: "pick", item }), draw: (box) => this.click({ do: "box", box }) });
    this.field = new NameField({
      placeholder: "Another or a new name", key: "O",
      choose: (label) => this.press({ do: this.overtaken ? "late" : "name", label }), note: (name) => this.taken(name),
    });
    this.field.input.onfocus = () => (this.overtaken &&= Boolean(this.field.input.value));
    const parts = ["status", "caption", "who", "options", "marks", "notes", "tools", "strip", "finished"];
    for (const name of parts) this[name] = element("div", name);
    this.panel = element("div", "panel", this.who, this.options, this.field.node, this.marks);
    this.body = element("div", "body", element("div", "", this.stage.node, this.caption), element("div", "side", this.status, this.panel));
    this.root.append(this.body, this.finished, element("div", "foot", this.tools, this.notes), this.strip);
    this.onKey = (event) => this.key(event);
  }

  get face() {
    return this.photo?.faces.find(({ item }) => item === this.selected);
  }

  isName(label) {
    return Boolean(label) && !Object.values(this.data.outcomes).includes(label);
  }

  words(label) {
    const { none, noFace } = this.data.outcomes;
    return label === none ? "Nobody named" : label === noFace ? "Not a face" : label || "No name";
  }

  taken(name) {
    return this.photo?.faces.some((other) => other !== this.face && other.label === name) ? "on another face" : "";
  }

  get twice() {
    const names = this.photo.faces.map(({ label }) => label).filter((label) => this.isName(label));
    return [...new Set(names.filter((name, at) => names.indexOf(name) !== at))];
  }

  // The caption's names keep their keys from face to face.
  get choices() {
    return [...new Set([...this.photo.named, this.face.alike, this.face.label])].filter((label) => this.isName(label));
  }

  get partners() {
    return this.photo.faces.filter((other) => other !== this.face && other.state !== "gold" && other.label !== this.data.outcomes.noFace);
  }

  key(event) {
    if (!this.root.isConnected) return document.removeEventListener("keydown", this.onKey, true);
    const target = event.composedPath()[0];
    if (target.closest?.(TYPED_INTO) || (event.key === "Enter" && target.closest?.("button, a, summary"))) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = /^[1-9]$/.test(event.key) ? "number" : KEYS[event.key.toLowerCase()];
    if (!action) return;
    if (action !== "cancel") (event.preventDefault(), event.stopPropagation());
    if (action === "other") this.field.input.focus(); // at once, or the letters would be taken as keys
    else if (!event.repeat || event.key.startsWith("Arrow")) this.press({ do: action, at: event.key - 1 });
  }

  // A click counts only for the photo on the screen.
  click(action) {
    this.press({ ...action, photo: this.photo?.id });
  }

  press(action) {
    if (this.channel.stalled && (this.channel.unsaved || this.line.length)) return;
    this.line.push(action);
    this.next();
  }

  next() {
    while (this.line.length && this.painted && !this.awaited && (!this.channel.unsaved || (LOCAL.includes(this.line[0].do) && this.mode !== "swap"))) {
      this.carryOut(this.line.shift());
      this.draw();
    }
  }

  // Unless the outcome is `foreseen` and painted, no key counts until the reply is drawn.
  send(action, more = {}, foreseen = false) {
    this.channel.send({ action, photo: this.photo?.id, seen: this.photo?.seen, ...more });
    Object.assign(this, { awaited: foreseen ? null : action, mode: "" });
  }

  carryOut(action) {
    const { photo, face, mode, data } = this, warned = this.warned;
    Object.assign(this, { note: "", warned: false });
    if (action.photo && action.photo !== photo?.id) return;
    if (action.do === "undo") return this.undo();
    if (action.do === "back") return this.send("back");
    if (action.do === "open") return this.send("open", { then: action.id });
    if (!photo) return;
    if (action.do === "cancel") Object.assign(this, { mode: "", enlarged: this.enlarged && Boolean(mode) });
    else if (action.do === "enlarge") this.enlarged = !this.enlarged;
    else if (action.do === "draw") this.mode = mode === "draw" ? "" : "draw";
    else if (action.do === "box") this.addBox(action.box);
    else if (action.do === "late") this.note = "Not saved: the photo changed while you typed. Look again.";
    else if (action.do === "skip") this.goOn("skip", {});
    else if (mode === "swap" && face) this.chooseForSwap(action);
    else if (action.do === "confirm") this.confirm(warned);
    else if (!face) return;
    else if (action.do === "pick") this.selected = photo.faces.find(({ item }) => item === action.item)?.item ?? this.selected;
    else if (action.do === "left" || action.do === "right") this.selected = this.beside(photo.faces, face, action.do).item;
    else if (action.do === "erase") face.drawn && this.send("erase", { item: face.item });
    else if (face.state === "gold") this.note = "This name came with the data, and is held fixed.";
    else if (action.do === "swap") this.startSwap();
    else {
      const label = { number: this.choices[action.at], name: action.label, unsure: "", ...data.outcomes }[action.do];
      if (label !== undefined) this.decide([[face, label]]);
    }
  }

  beside(faces, from, side) {
    return faces.at((faces.indexOf(from) + (side === "left" ? -1 : 1)) % faces.length);
  }

  decide(pairs) {
    const foreseen = pairs.every(([, label]) => label);
    this.send("label", { labels: pairs.map(([{ item }, label]) => [item, label]) }, foreseen);
    if (foreseen) for (const [face, label] of pairs) Object.assign(face, { label, state: "decided", standing: "" });
  }

  startSwap() {
    const partners = this.partners;
    if (!partners.length) this.note = "There is no other face to swap with.";
    else if (partners.length === 1) this.swap(partners[0]);
    else Object.assign(this, { mode: "swap", partner: partners[0].item });
  }

  chooseForSwap(action) {
    const partners = this.partners, find = (id) => partners.find(({ item }) => item === id), marked = find(this.partner);
    const other = { number: partners[action.at], pick: find(action.item), confirm: marked }[action.do];
    if (other) this.swap(other);
    else if (action.do === "left" || action.do === "right") this.partner = this.beside(partners, marked, action.do)?.item;
    else if (action.do === "swap") this.mode = "";
  }

  swap(other) {
    const none = this.data.outcomes.none;
    this.decide([[this.face, other.label || none], [other, this.face.label || none]]);
  }

  confirm(warned) {
    if (performance.now() - this.changedAt < LOOK_MS) this.note = "A name on this photo changed just now. Look again.";
    else if (this.twice.length && !warned) Object.assign(this, { warned: true, line: [] });
    else this.goOn("accept", { labels: this.photo.faces.filter(({ state }) => state === "open").map(({ item, label }) => [item, label]) });
  }

  goOn(action, more) {
    const upcoming = this.data.upcoming?.id === this.photo.id ? null : this.data.upcoming;
    this.send(action, { ...more, then: upcoming?.id ?? null }, Boolean(upcoming));
    if (upcoming) this.show(upcoming);
  }

  addBox(box) {
    this.send("draw", { box });
    this.photo.faces.push({ item: "", box, label: "", state: "open", percents: [] });
    this.selected = "";
  }

  // A box that was drawn here and has no name yet may be newer than the last decision.
  undo() {
    const { last } = this.data;
    const boxes = (this.photo?.faces ?? []).filter(({ drawn, standing }) => drawn?.own && !standing && drawn.time >= (last?.time ?? ""));
    const newest = boxes.sort((a, b) => a.drawn.time.localeCompare(b.drawn.time)).at(-1);
    if (newest) this.send("erase", { item: newest.item });
    else this.send("undo", { target: last?.batch ?? "" });
  }

  show(photo) {
    const before = this.photo, same = photo && photo.id === before?.id;
    this.photo = structuredClone(photo);
    if (!same) Object.assign(this, { mode: "", warned: false, enlarged: false, selected: null, changedAt: -Infinity });
    if (photo && !this.face) {
      const added = same && this.selected === "" && photo.faces.find(({ item }) => !before.faces.some((old) => old.item === item));
      const doubt = ({ state, confidence, alike }) => (state === "open" ? 1 - (confidence ?? 0) + (alike ? 0.2 : 0) : state === "gold" ? -2 : -1);
      this.selected = (added || [...photo.faces].sort((a, b) => doubt(b) - doubt(a))[0])?.item;
    }
    if (same) return;
    this.painted = false;
    requestAnimationFrame(() => setTimeout(() => { this.painted = true; this.next(); }));
  }

  update(data, trigger) {
    document.addEventListener("keydown", this.onKey, true);
    if (!this.channel.receive(data, trigger) || this.channel.unsaved) return;
    if (this.awaited && !this.channel.idle) return; // the reply to a poll that was sent before
    const before = this.data, answered = this.channel.answered?.action ?? "poll";
    const looks = (photo) => JSON.stringify(photo && [photo.id, photo.faces.map(({ item, label }) => [item, label.toLowerCase()])]);
    const surprise = before && !this.awaited && looks(data.photo) !== looks(this.photo), same = data.photo?.id === this.photo?.id;
    const refused = answered !== "poll" && data.error;
    Object.assign(this, { data, awaited: null });
    const filtered = String(data.filter) !== String(before?.filter);
    if (filtered) document.activeElement?.blur(); // the keys are ours again
    if (answered !== "poll") this.replyIsOld = false;
    else if (before && filtered) this.replyIsOld = true;
    this.show(data.photo);
    if (refused) this.selectRefused(this.channel.answered.labels ?? []);
    if (surprise || refused) Object.assign(this, { line: [], mode: "", warned: false, overtaken: this.field.input.matches(":focus") });
    if (refused || (surprise && same)) this.changedAt = performance.now();
    this.field.load(data.names);
    this.draw();
    if (data.upcoming) this.preload(data.upcoming);
    clearTimeout(this.timer);
    if (data.poll) this.timer = setTimeout(() => this.channel.idle && !this.line.length && this.channel.send({ action: "poll" }), POLL_MS);
    this.next();
  }

  // The next key is meant for the face that did not get the name which was sent.
  selectRefused(sent) {
    const labels = new Map(sent), differs = ({ item, label }) => labels.get(item) && labels.get(item).toLowerCase() !== label.toLowerCase();
    this.selected = this.photo?.faces.find(differs)?.item ?? this.selected;
  }

  preload(photo) {
    this.stage.load(photo).decode?.().catch(() => {});
    this.ahead = [...photo.faces.map((each) => each.picture), ...photo.people.map((each) => each.example)].map((url) => picture(url, ""));
  }

  draw() {
    drawCard(this);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.card ??= new PhotoCard(parentElement);
  parentElement.card.update(data, setTriggerValue);
}

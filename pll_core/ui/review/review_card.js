// The review card. Keys wait in line: the next is sent only after the server has stored the last
// and the following item has been painted.
const KEYS = {
  enter: "accept", a: "accept", n: "none", x: "unsure", s: "skip",
  arrowleft: "back", b: "back", arrowright: "forward", u: "undo", o: "other", e: "enlarge",
};
const TYPED_INTO = "input:not([type=checkbox], [type=radio], [type=range]), textarea, [role=listbox], [role=dialog]";
const SLIDER = "[role=slider], [type=range]";
const POLL_MS = 1500;

class Card {
  constructor(parent) {
    this.root = parent.appendChild(element("div", "card"));
    this.channel = Object.assign(new Channel(this.root), { held: () => this.line.length > 0 });
    this.viewer = new Viewer(parent, this.channel);
    this.line = [];
    this.painted = false;
    this.onKey = (event) => this.key(event);
  }

  key(event) {
    if (!this.root.isConnected) return document.removeEventListener("keydown", this.onKey, true);
    const target = event.composedPath()[0];
    const ownKey = event.key === "Enter" ? "button, a, summary" : event.key.startsWith("Arrow") && SLIDER;
    if (target.closest?.(TYPED_INTO) || (ownKey && target.closest?.(ownKey))) return;
    if (this.viewer.node.open || event.ctrlKey || event.metaKey || event.altKey) return;
    const draft = this.line.at(-1);
    if (draft?.open) return this.typeAhead(draft, event);
    const action = /^\d$/.test(event.key) ? { key: event.key } : KEYS[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) this.press(action); // a held key would decide items that nobody looked at
  }

  // Letters typed after O belong to the label, even while its field is still to come.
  typeAhead(draft, event) {
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Enter") draft.open = false;
    else if (event.key === "Escape") this.line.pop();
    else if (event.key === "Backspace") draft.text = draft.text.slice(0, -1);
    else if (event.key.length === 1) draft.text += event.key;
  }

  press(action) {
    if (this.channel.stalled && (this.channel.unsaved || this.line.length)) return;
    this.line.push(action === "other" ? { text: "", open: true } : action);
    this.next();
  }

  // A click counts only for the item on the screen, and the second of a double click for none.
  click(event, action) {
    const doubled = event.detail > 1 && performance.now() - this.drawnAt < LOOK_MS;
    if (!doubled && this.painted && !this.channel.unsaved && !this.line.length) this.press(action);
  }

  // A poll may be in flight: what is sent behind it names the item and the state that were shown.
  get ready() {
    const { flight, outbox } = this.channel;
    return this.painted && !outbox.length && [undefined, "poll", "enlarge"].includes(flight?.action);
  }

  next() {
    while (this.ready && this.line.length) {
      const action = this.line.shift(), { card, last } = this.data;
      const send = (name, more) => this.channel.send({ action: name, item: card?.item, seen: card?.seen, ...more });
      if (action === "undo") send(action, { target: last });
      else if (action === "back" || action === "forward") send(action);
      else if (!card) continue;
      else if (action === "enlarge") this.viewer.open(card);
      else if (action.open) Object.assign(this.root.querySelector("input"), { value: action.text }).focus();
      else if (action === "skip" || action === "unsure") send(action);
      else {
        const label = { accept: card.suggestion, none: card.none }[action] ?? card.keys[action.key] ?? action.text?.trim();
        if (label) send("label", { label });
      }
    }
  }

  update(data, trigger) {
    document.addEventListener("keydown", this.onKey, true);
    if (!this.channel.receive(data, trigger) || this.channel.unsaved) return;
    this.viewer.update(data);
    const before = this.data, decided = DECISIONS.includes(this.channel.answered?.action);
    const looks = (card) => JSON.stringify(card && { ...card, seen: null });
    this.data = data;
    if (data.session !== before?.session) this.takeFocus();
    // Keys that were pressed ahead were meant for items that will not come now.
    if ((decided && data.error) || data.session !== before?.session) this.line = [];
    if (!before || looks(data.card) !== looks(before.card)) {
      this.root.replaceChildren(element("div", "status"), this.body(data.card), element("div", "foot"));
      this.drawnAt = performance.now();
    }
    this.root.firstChild.replaceChildren(...this.status(data));
    this.root.lastChild.replaceChildren(this.root.querySelector(".tools") ?? this.tools(), ...messages(data));
    this.root.dataset.item = data.card?.item ?? "";
    clearTimeout(this.timer);
    if (data.poll) this.timer = setTimeout(() => this.poll(), POLL_MS);
    if (before && !decided && data.card?.item === before.card?.item) return this.next();
    this.painted = false;
    requestAnimationFrame(() => setTimeout(() => { this.painted = true; this.next(); }));
  }

  // After a filter or a view is chosen, the keys belong to the card again.
  takeFocus() {
    if (!document.activeElement?.matches(SLIDER)) document.activeElement?.blur();
  }

  poll() {
    if (this.channel.idle && !this.line.length) this.channel.send({ action: "poll" });
  }

  status(data) {
    const progress = `${data.done.toLocaleString("en")} of ${data.total.toLocaleString("en")} done`;
    return [element("b", "", progress), meter(data.done / Math.max(data.total, 1)), element("span", "faint news", data.news)];
  }

  button(className, key, action, ...content) {
    const node = element("button", className, key ? element("kbd", "", key) : null, ...content);
    node.onclick = (event) => { node.blur(); this.click(event, action); };
    return node;
  }

  body(card) {
    if (!card) return element("div", "finished", this.data.finished);
    const similar = card.similar.map((other) =>
      this.viewer.opener("other", other, picture(other.picture, other.item) ?? element("div", "faint", other.text || other.item),
        element("div", "", dot(other.colour), other.label)));
    const shown = element("div", "shown",
      card.picture ? this.viewer.opener(card.photo ? "main in-photo" : "main", card, picture(card.picture, card.item), picture(card.photo, "Its photo")) : null,
      card.text ? element("div", "text", card.text) : null,
      element("div", card.picture || card.text ? "faint" : "text", card.caption));
    const keyOf = ({ name }) => Object.keys(card.keys).find((key) => card.keys[key] === name);
    const options = card.options.map((option) => element("div", "candidate",
      this.button(option.name === card.suggestion ? "option suggested" : "option", keyOf(option), { text: option.name },
        dot(option.colour), element("span", "name", option.name),
        element("span", "faint votes", option.votes),
        option.chance === null ? null : meter(option.chance, option.colour),
        option.percent ? element("span", "chance", option.percent) : null),
      this.viewer.examples(option.examples)));
    const examples = card.options.find((option) => option.examples.length)?.examples;
    return element("div", "body", shown, element("div", examples?.[0].picture ? "choices pictured" : "choices",
      card.standing ? element("div", "said", card.standing) : null,
      examples ? element("div", "faint hint", "Sure examples of each label") : null,
      ...options, this.otherLabel(), element("div", "faint", card.reason),
      similar.length ? element("div", "faint", "Similar items, already settled") : null,
      element("div", "similar", ...similar)));
  }

  otherLabel() {
    const list = element("datalist", "", ...this.data.labels.map((name) => new Option(name, name)));
    const input = Object.assign(document.createElement("input"), { placeholder: "Another or a new label", maxLength: 200 });
    list.id = "labels";
    input.setAttribute("list", list.id);
    input.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit has shortcuts of its own on plain letters
      if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
      input.blur();
      if (event.key === "Enter") this.press({ text: input.value, open: false });
    };
    return element("label", "option", element("kbd", "", "O"), input, list);
  }

  tools() {
    const card = this.data.card;
    return element("div", "tools",
      card?.suggestion ? this.button("primary", "Enter", "accept", "Accept") : null,
      card?.none ? this.button("", "N", "none", "None of the candidates") : null,
      card ? this.button("", "X", "unsure", "Cannot tell") : null,
      card?.skippable ? this.button("", "S", "skip", "Skip") : null,
      card?.picture || card?.text ? this.button("", "E", "enlarge", card.picture ? "Enlarge" : "Read in full") : null,
      this.button("", "←", "back", "Back"),
      card?.revisited ? this.button("", "→", "forward", "Carry on") : null,
      this.button("", "U", "undo", "Undo"));
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.card ??= new Card(parentElement);
  parentElement.card.update(data, setTriggerValue);
}

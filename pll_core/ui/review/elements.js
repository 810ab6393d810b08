// What the card and the grid both draw.
const LOOK_MS = 500; // a repeated click sooner than this after new items were drawn is a double click

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child !== null)); // strings become text, never HTML
  return node;
}

function picture(url, description) {
  return url ? Object.assign(document.createElement("img"), { src: url, alt: description }) : null;
}

function dot(colour) {
  const node = element("i", "dot");
  node.style.background = colour;
  return node;
}

function meter(share, colour) {
  const fill = element("div", "");
  fill.style.width = `${100 * share}%`;
  if (colour) fill.style.background = colour;
  return element("div", "meter", fill);
}

function messages({ error, said }) {
  return [
    ...(error ? [Object.assign(element("div", "error", error), { role: "alert" })] : []),
    ...(said ? [Object.assign(element("div", "said", said), { role: "status" })] : []),
  ];
}

// An item at full size, over the page. It opens with what the page has, and asks for the rest.
class Viewer {
  constructor(parent, channel) {
    this.channel = channel;
    this.node = parent.appendChild(element("dialog", "viewer"));
    this.node.onclick = (event) => event.target.closest(".whole") || this.node.close();
    this.node.onclose = () => parent.activeElement?.blur(); // or Enter would open it again
  }

  open(shown) {
    this.draw(shown);
    this.node.showModal();
    this.channel.send({ action: "enlarge", item: shown.item });
  }

  draw({ item, picture: url, photo, text }) {
    this.item = item;
    const pictures = photo ? element("div", "beside", picture(url, item), picture(photo, "Its photo")) : picture(url, item);
    this.node.replaceChildren(
      element("header", "", element("b", "", `Item ${item}`), element("button", "", "Close")),
      ...[pictures, text ? element("div", "whole", text) : null].filter(Boolean));
  }

  update({ large }) {
    if (this.node.open && large?.item === this.item) this.draw(large);
  }

  // A button that opens the item.
  opener(className, shown, ...content) {
    const node = element("button", className, ...content);
    node.title = `Enlarge ${shown.item}`;
    node.onclick = (event) => (event.preventDefault(), this.open(shown));
    return node;
  }

  examples(items) {
    const nodes = items.map((shown) => this.opener("example", shown, picture(shown.picture, shown.item) ?? shown.text));
    return nodes.length ? element("div", items[0].picture ? "examples" : "examples wordy", ...nodes) : null;
  }
}

// A photo with its boxes and their names, on which a new box can be dragged out.
const MIN_BOX = 8; // pixels on the screen
const ENLARGED_FACE = 90; // pixels on the screen, for a face of the photo's median width
const MIN_ZOOM = 2, MAX_ZOOM = 8;

function placed(node, [x, y, w, h]) {
  Object.assign(node.style, { left: `${100 * x}%`, top: `${100 * y}%`, width: `${100 * w}%`, height: `${100 * h}%` });
  return node;
}

class Stage {
  // `pick` is given the item whose box was clicked, and `draw` a new box in shares of the photo.
  constructor({ pick, draw }) {
    Object.assign(this, { pick, draw, pictures: new Map() });
    this.boxes = element("div", "boxes");
    this.frame = element("div", "frame");
    this.node = element("div", "stage", this.frame);
    this.frame.onpointerdown = (event) => this.drag(event);
    this.frame.onmousedown = (event) => { // or the whole page would get the focus, and its ring
      event.preventDefault();
      document.activeElement?.blur();
    };
  }

  // The same element shows a picture that was loaded ahead, so that it is painted at once.
  load({ picture: url, id }) {
    const image = this.pictures.get(url) ?? picture(url, `Photo ${id}`) ?? element("div", "lost", "This photo's picture is missing.");
    image.draggable = false;
    image.onerror = () => this.pictures.delete(url);
    this.pictures.delete(url);
    this.pictures = new Map([...this.pictures, [url, image]].slice(-4));
    return image;
  }

  show(photo, tags) {
    const image = this.load(photo);
    if (this.frame.firstChild !== image) this.frame.replaceChildren(image, this.boxes);
    this.node.style.setProperty("--ratio", photo.size[0] / photo.size[1]);
    this.boxes.replaceChildren(...photo.faces.map(({ item, box }, at) => {
      const { words, colour, kinds, key } = tags[at], [x, y, w, h] = box;
      const edge = x + w / 2 < 0.08 ? "first" : x + w / 2 > 0.92 ? "last" : "";
      const node = placed(element("div", ["box", ...kinds, edge, y + h > 0.9 ? "low" : ""].join(" "),
        element("span", "tag", ...words), key ? element("b", "number", key) : null), box);
      node.style.setProperty("--colour", colour);
      node.style.zIndex = kinds.includes("selected") ? 1001 : Math.round(1000 * (1 - w * h)); // small ones stay in reach
      node.dataset.item = item;
      return node;
    }));
  }

  // An enlarged photo scrolls by itself only to bring a newly selected face into view.
  enlarge(photo, on, face) {
    const { node, frame } = this, opens = on && !node.classList.contains("enlarged");
    if (opens) {
      const widths = photo.faces.map(({ box }) => box[2] * frame.offsetWidth).sort((a, b) => a - b);
      const zoom = ENLARGED_FACE / (widths[widths.length >> 1] ?? Infinity);
      node.style.setProperty("--zoom", Math.min(Math.max(zoom, MIN_ZOOM), MAX_ZOOM));
    }
    node.classList.toggle("enlarged", on);
    if (on && (opens || face?.item !== this.centred)) {
      const [x, y, w, h] = face?.box ?? [0, 0, 1, 1];
      const left = frame.offsetLeft + (x + w / 2) * frame.offsetWidth - node.clientWidth / 2, top = (y + h / 2) * frame.offsetHeight - node.clientHeight / 2;
      const near = (to, now, room) => Math.abs(to - now) < room / 2 - ENLARGED_FACE;
      if (opens || !near(left, node.scrollLeft, node.clientWidth) || !near(top, node.scrollTop, node.clientHeight)) node.scrollTo(left, top);
    }
    this.centred = face?.item;
  }

  drag(down) {
    if (down.button) return;
    const frame = this.frame, edges = frame.getBoundingClientRect(), item = down.target.closest(".box")?.dataset.item;
    const share = (event) => [(event.clientX - edges.left) / edges.width, (event.clientY - edges.top) / edges.height].map((v) => Math.min(Math.max(v, 0), 1));
    const [x, y] = share(down), outline = element("div", "box new");
    const boxTo = (event) => ((([u, v]) => [Math.min(x, u), Math.min(y, v), Math.abs(u - x), Math.abs(v - y)])(share(event)));
    const large = ([, , w, h]) => Math.min(w * edges.width, h * edges.height) >= MIN_BOX;
    const end = () => {
      frame.onpointermove = frame.onpointerup = frame.onpointercancel = null;
      outline.remove();
    };
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (event) => {
      if (this.drawing && large(boxTo(event))) frame.append(placed(outline, boxTo(event)));
    };
    frame.onpointercancel = end;
    frame.onpointerup = (event) => {
      end();
      if (this.drawing && large(boxTo(event))) this.draw(boxTo(event));
      else if (item) this.pick(item);
    };
  }

  get drawing() {
    return this.node.classList.contains("drawing");
  }
}

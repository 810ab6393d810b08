// What the photo card draws. It reads the card's state and changes none of it.

// A part is replaced only if it looks different, so that a button outlasts a poll in mid-click.
function fill(part, ...children) {
  const fresh = element("div", "", ...children);
  if (fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
}

function button(card, className, key, action, ...content) {
  const node = element("button", className, key ? element("kbd", "", key) : null, ...content);
  node.onclick = (event) => {
    node.blur();
    if (event.detail < 2 || ["left", "right"].includes(action.do)) card.click(action);
  };
  return node;
}

function colourOf({ photo }, label) {
  return photo.people.find(({ name }) => name === label)?.colour ?? GREY;
}

function percentOf({ percents }, label) {
  return percents.find(([name]) => name === label)?.[1] ?? "";
}

function tagOf(card, one) {
  const mark = { open: percentOf(one, one.label), decided: "✓", gold: "given", unsure: "?", disputed: "disputed" }[one.state];
  const alike = one.label === card.data.outcomes.none && one.alike;
  const place = card.mode === "swap" ? card.partners.indexOf(one) : -1;
  const kinds = {
    [one.state]: true, twice: card.twice.includes(one.label), "no-face": one.label === card.data.outcomes.noFace,
    nameless: !card.isName(one.label),
    selected: one === card.face || (place >= 0 && one.item === card.partner),
  };
  return {
    words: [element("b", "", card.words(one.label)), mark, alike ? element("small", "", `looks like ${alike}`) : null], colour: colourOf(card, one.label),
    kinds: Object.keys(kinds).filter((kind) => kinds[kind]), key: place >= 0 && place < 9 ? String(place + 1) : "",
  };
}

// The caption, with each name marked where it first stands.
function markedCaption(card) {
  const { caption, mentions } = card.photo, pieces = [];
  const found = mentions.map(([written, name]) => ({ at: written ? caption.indexOf(written) : -1, written, name }));
  let end = 0;
  for (const { at, written, name } of found.sort((a, b) => a.at - b.at)) {
    if (at < end) continue;
    const mark = element("mark", "", written);
    mark.style.borderColor = colourOf(card, name);
    pieces.push(caption.slice(end, at), mark);
    end = at + written.length;
  }
  return caption ? element("div", "words", ...pieces, caption.slice(end)) : element("div", "words faint", "This photo has no caption.");
}

function drawPanel(card) {
  const { photo, face: one, data: { outcomes } } = card;
  card.field.first = photo.named;
  if (!one) {
    fill(card.who, element("div", "faint", "No face was found in this photo. If it shows one, draw a box around it."));
    return [card.options, card.marks].forEach((part) => fill(part));
  }
  const percent = percentOf(one, one.label), guess = one.state === "open" && percent ? `${percent} sure` : "";
  const step = (side, key, name) => Object.assign(button(card, "step", key, { do: side }), { ariaLabel: name, title: name, disabled: photo.faces.length < 2 });
  fill(card.who, face(one.picture, "large"), element("div", "about",
    element("div", "faint", `Face ${photo.faces.indexOf(one) + 1} of ${photo.faces.length}${one.drawn ? " · drawn" : ""}`),
    element("b", "", card.words(one.label)),
    element("div", "faint", one.state === "gold" ? "This name came with the data." : one.standing || guess)),
  step("left", "←", "Previous face"), step("right", "→", "Next face"));
  const current = (label) => (label === one.label ? "option current" : "option");
  const choices = one.state === "gold" ? [] : card.choices;
  fill(card.options, ...choices.map((name, at) => button(card, current(name), at < 9 ? String(at + 1) : "", { do: "name", label: name },
    face(photo.people.find((person) => person.name === name)?.example, "small"), dot(colourOf(card, name)),
    element("span", "name", name), element("span", "warning", card.taken(name)),
    element("span", "chance", name === one.alike && !photo.named.includes(name) ? "looks alike" : percentOf(one, name)))));
  fill(card.marks, ...(one.state === "gold" ? [] : [
    button(card, current(outcomes.none), "N", { do: "none" }, element("span", "name", "Nobody named"), element("span", "chance", percentOf(one, outcomes.none))),
    button(card, current(outcomes.noFace), "F", { do: "noFace" }, "Not a face"),
    button(card, "option", "X", { do: "unsure" }, "Cannot tell"),
    one.drawn ? button(card, "option", "Del", { do: "erase" }, "Remove this drawn box") : null,
  ]));
}

function advice(card) {
  if (card.mode === "draw") return "Drag a box around the face. Esc cancels.";
  if (card.mode === "swap") return "Swap with which face? Press its number, or click it. Esc cancels.";
  const twice = card.photo ? card.twice : [];
  if (card.note || !twice.length) return card.note || card.data.missing;
  return `${twice.join(" and ")} ${twice.length > 1 ? "are" : "is"} on more than one face.${card.warned ? " Confirm again if that is right." : ""}`;
}

function drawCard(card) {
  const { photo, data } = card, { words, share } = data.progress, caution = advice(card);
  card.root.dataset.photo = photo?.id ?? "";
  card.root.classList.toggle("saving", card.channel.unsaved || Boolean(card.awaited));
  card.root.classList.toggle("listed", data.strip.length > 0);
  card.body.hidden = !photo;
  card.finished.hidden = Boolean(photo);
  fill(card.finished, element("b", "", words), data.finished);
  fill(card.status, element("b", "", words), share === null ? null : meter(share));
  if (photo) {
    card.stage.node.classList.toggle("drawing", card.mode === "draw");
    card.stage.show(photo, photo.faces.map((one) => tagOf(card, one)));
    card.stage.enlarge(photo, card.enlarged, photo.faces.find(({ item }) => item === (card.mode === "swap" ? card.partner : card.selected)));
    fill(card.caption, markedCaption(card), element("div", "faint", photo.id));
    drawPanel(card);
  }
  const open = photo?.faces.some(({ state }) => state === "open"), active = (mode) => (card.mode === mode ? "current" : "");
  fill(card.tools,
    photo ? button(card, "primary", "Enter", { do: "confirm" }, card.warned ? "Confirm anyway" : open ? "Confirm photo" : "Next photo") : null,
    photo?.faces.length > 1 ? button(card, active("swap"), "W", { do: "swap" }, "Swap names") : null,
    photo ? button(card, active("draw"), "D", { do: "draw" }, "Draw a box") : null,
    photo ? button(card, card.enlarged ? "current" : "", "E", { do: "enlarge" }, "Enlarge") : null,
    open ? button(card, "", "S", { do: "skip" }, "Skip") : null,
    button(card, "", "B", { do: "back" }, "Back"), button(card, "", "U", { do: "undo" }, "Undo"));
  const settled = !card.channel.unsaved && !card.replyIsOld;
  fill(card.notes, caution ? Object.assign(element("div", "caution", caution), { role: "alert" }) : null,
    ...(settled ? messages({ error: data.error, said: caution ? "" : data.said }) : []), element("span", "faint", caution ? "" : data.news));
  fill(card.strip, ...data.strip.map(({ id, picture: url }) =>
    Object.assign(button(card, id === photo?.id ? "current" : "", "", { do: "open", id }, picture(url, id) ?? id), { title: id })));
}

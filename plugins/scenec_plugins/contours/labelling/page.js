const element = (id) => document.getElementById(id);
const ask = async (name, body) => (await fetch(name, { method: "POST", body: JSON.stringify(body) })).json();
const numberIn = (id) => (element(id).value === "" ? null : Number(element(id).value));
const NEAR = 6; // pixels on the screen

const state = await ask("state", null);
const unsent = {};
const history = [];
let changes = 0;
const view = { x: 0, y: 0, scale: 1 };
let drag = null;
let waiting = null; // a click that has no height yet
let sending = Promise.resolve();

function mark(kind, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", kind);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return shape;
}

function draw() {
  element("sheet").style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  const picks = waiting ? [...state.picks, [...waiting, "?"]] : state.picks;
  const shapes = picks.flatMap(([x, y, height]) => [
    mark("circle", { cx: x + 0.5, cy: y + 0.5, r: 3 / view.scale }),
    mark("text", { x: x + 5 / view.scale, y, "font-size": 13 / view.scale }, height),
  ]);
  if (drag?.end) shapes.push(mark("line", { x1: drag.start[0], y1: drag.start[1], x2: drag.end[0], y2: drag.end[1] }));
  if (state.crop) {
    const [x, y, width, height] = state.crop;
    shapes.push(mark("rect", { x, y, width, height }));
  }
  element("marks").replaceChildren(...shapes);
}

function fillIn() {
  const units = element("height_unit");
  if (![...units.options].some(({ value }) => value === state.height_unit)) units.add(new Option(state.height_unit));
  for (const id of ["interval", "pixel_size", "height_unit"]) {
    if (element(id) !== document.activeElement) element(id).value = state[id] ?? "";
  }
  draw();
}

// Only what was changed here is sent, so that what the user writes in the file meanwhile stays.
function apply(parts) {
  Object.assign(state, parts);
  Object.assign(unsent, parts);
  const number = ++changes;
  element("status").textContent = "Working…";
  fillIn();
  sending = sending.then(async () => {
    if (number !== changes) return;
    const sent = { ...unsent };
    const answer = await ask("update", sent).catch(() => ({ notes: ["scenec has stopped; this change is not saved."] }));
    for (const id of ["lines", "relief"]) if (answer[id]) element(id).src = answer[id];
    element("relief").hidden = !answer.relief;
    element("notes").textContent = answer.notes.join("\n");
    if (answer.saved) for (const key in sent) if (unsent[key] === sent[key]) delete unsent[key];
    if (number !== changes) return;
    Object.assign(state, answer.state);
    fillIn();
    element("status").textContent = answer.saved ? `Saved in ${answer.saved}` : "Not saved";
  });
}

function change(parts) {
  history.push(Object.fromEntries(Object.keys(parts).map((key) => [key, state[key]])));
  apply(parts);
}

function undo() {
  if (history.length) apply(history.pop());
}

function pixelAt(event) {
  const along = (place, offset) => Math.round(((place - offset) / view.scale - 0.5) * 10) / 10;
  return [along(event.clientX, view.x), along(event.clientY, view.y)];
}

const isNear = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]) * view.scale < NEAR;

function click(place) {
  const others = state.picks.filter((pick) => !isNear(pick, place));
  if (others.length < state.picks.length) return change({ picks: others });
  const { naturalWidth, naturalHeight } = element("picture");
  if (Math.min(...place) < 0 || place[0] > naturalWidth - 1 || place[1] > naturalHeight - 1) return;
  waiting = place;
  element("height").select();
}

async function numberAlong(start, end) {
  const [height, interval] = [numberIn("height"), state.interval];
  if (height === null || !interval) {
    element("notes").textContent = "First give the interval, and the height of the lowest line.";
    return;
  }
  await sending;
  const found = await ask("crossings", [...start, ...end]);
  change({ picks: [...state.picks, ...found.map((place, count) => [...place, height + count * interval])] });
}

function boxOf(start, end) {
  const { naturalWidth, naturalHeight } = element("picture");
  const [[left, right], [top, bottom]] = [naturalWidth, naturalHeight].map((size, axis) =>
    [start[axis], end[axis]].map((at) => Math.max(0, Math.min(size, Math.round(at)))).sort((a, b) => a - b),
  );
  return right - left > 1 && bottom - top > 1 ? [left, top, right - left, bottom - top] : null;
}

const map = element("window");
map.oncontextmenu = (event) => event.preventDefault();
map.onpointerdown = (event) => {
  map.setPointerCapture(event.pointerId);
  drag = { start: pixelAt(event), pans: event.button !== 0 || event.shiftKey };
};
map.onpointermove = (event) => {
  if (!drag) return;
  if (drag.pans) Object.assign(view, { x: view.x + event.movementX, y: view.y + event.movementY });
  else drag.end = pixelAt(event);
  draw();
};
map.onpointerup = (event) => {
  if (!drag) return;
  const [{ start, pans }, end, tool] = [drag, pixelAt(event), element("tool").value];
  drag = waiting = null;
  if (pans) return draw();
  if (tool === "ink") ask("ink", start).then((ink) => change({ ink }));
  else if (tool === "crop") change({ crop: isNear(start, end) ? null : boxOf(start, end) });
  else if (tool !== "height") change({ edits: [...state.edits, [tool, ...start, ...end]] });
  else if (isNear(start, end)) click(start);
  else numberAlong(start, end);
  draw();
};
map.onwheel = (event) => {
  event.preventDefault();
  const factor = Math.exp(-event.deltaY / 500);
  view.x = event.clientX + (view.x - event.clientX) * factor;
  view.y = event.clientY + (view.y - event.clientY) * factor;
  view.scale *= factor;
  draw();
};
element("height").onkeydown = (event) => {
  if (event.key !== "Enter" || !waiting || numberIn("height") === null) return;
  const pick = [...waiting, numberIn("height")];
  waiting = null;
  change({ picks: [...state.picks, pick] });
};
for (const id of ["interval", "pixel_size"]) element(id).onchange = () => change({ [id]: numberIn(id) });
element("height_unit").onchange = () => change({ height_unit: element("height_unit").value });
element("undo").onclick = undo;
document.onkeydown = (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  undo();
};

await element("picture").decode();
view.scale = Math.min(1, map.clientWidth / element("picture").width, map.clientHeight / element("picture").height);
apply({});

// Brings each of the page's maps to life. A map sends the event "layer" when its colours change
// and "place" when one is chosen. Its `map` has `places`, `layers`, `layer` and `pick(name)`.

function mapLegend(layer, zero) {
  const shown = layer.signed ? signed : number;
  const key = (attributes, words) => html("span", {}, html("i", attributes), words);
  const long = layer.signed && layer.breaks.at(-1) >= 1000; // a narrow legend then labels every other break
  const blanks = layer.classes.filter((one) => one == null).length - layer.elsewhere.length;
  return [
    html("b", {}, layer.unit ? `${layer.name} (${layer.unit})` : layer.name),
    html("div", { class: "classes" }, layer.colours.map((colour, n) =>
      html("span", { style: `background:${colour}`, class: long && n % 2 === 0 ? "minor" : "" },
        html("span", {}, shown(layer.breaks[n], 1))))),
    layer.values.includes(0) && key({ style: `background:${zero}` }, "0"),
    blanks > 0 && key({ class: "hatched" }, `No result (${number(blanks)})`),
  ].filter(Boolean);
}

// The nearest place in that direction. One off to the side counts as further away.
function neighbour(places, from, [right, down]) {
  let best = from, least = Infinity;
  for (const place of places) {
    const dx = place.at[0] - from.at[0], dy = place.at[1] - from.at[1];
    const ahead = dx * right + dy * down, cost = ahead + 2 * Math.abs(dx * down - dy * right);
    if (ahead > 0 && cost < least) [best, least] = [place, cost];
  }
  return best;
}

function startMap(root, serial) {
  const part = (selector) => root.querySelector(selector);
  const drawing = JSON.parse(part("script").textContent), { places, layers, size } = drawing;
  const [sheet, tip, ruler] = ["svg", ".tip", ".ruler"].map(part);
  const MARGIN_PX = [44, 26], SMALLEST_PX = 2.5, CLOSEST = 0.2, DRAG_PX = 4;
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const dotPx = Math.max(3.5, Math.min(8, 110 / Math.sqrt(places.length)));
  const map = (root.map = { places, layers, layer: null, pick });
  // The view: its middle, and how many times closer it is than the whole map.
  let middle = size.map((length) => length / 2), zoom = 1, pointed = null, picked = null, drag = null;

  const whole = () => Math.max(...[sheet.clientWidth, sheet.clientHeight]
    .map((px, axis) => size[axis] / Math.max(px - 2 * MARGIN_PX[axis], 50)));
  const stepsPerPx = () => whole() / zoom;
  const onScreen = (point) => [sheet.clientWidth, sheet.clientHeight]
    .map((px, axis) => px / 2 + (point[axis] - middle[axis]) / stepsPerPx());
  const present = () => places.filter((place) => !place.elsewhere);

  places.forEach((place, index) => Object.assign(place, {
    index,
    outline: place.path && svg("path", { d: place.path, "data-place": index }),
    dot: svg("circle", { "data-place": index }),
  }));
  const hatch = svg("pattern", { id: `hatch-${serial}`, width: 4, height: 4, patternUnits: "userSpaceOnUse" },
    svg("rect", { width: 4, height: 4, fill: "#fff" }), svg("rect", { width: 1, height: 4, fill: "#555" }));
  const labels = [
    ...drawing.parallels.map(([words, [at]]) => [at, svg("text", { x: -3, y: 4, "text-anchor": "end" }, words)]),
    ...drawing.meridians.map(([words, [at]]) => [at, svg("text", { y: 13, "text-anchor": "middle" }, words)]),
  ];
  const marks = svg("g", { class: "marks" });
  sheet.style.aspectRatio = size.join("/");
  sheet.append(hatch,
    svg("g", { "aria-hidden": true },
      [...drawing.parallels, ...drawing.meridians].map(([, points]) => svg("polyline", { points: points.join(" ") })),
      labels.map(([, text]) => text)),
    // The small go on top, since one may lie inside another.
    svg("g", {}, [...places].sort((a, b) => b.width - a.width).map((place) => place.outline)),
    svg("g", {}, places.map((place) => place.dot)), marks);

  function redraw() {
    zoom = Math.max(1, Math.min(zoom, whole() / CLOSEST));
    middle = middle.map((at, axis) => zoom === 1 ? size[axis] / 2 : Math.max(0, Math.min(at, size[axis])));
    const steps = stepsPerPx(), view = [sheet.clientWidth * steps, sheet.clientHeight * steps];
    sheet.setAttribute("viewBox", [middle[0] - view[0] / 2, middle[1] - view[1] / 2, ...view].join(" "));
    sheet.classList.toggle("zoomed", zoom > 1);
    hatch.setAttribute("patternTransform", `translate(${middle}) rotate(45) scale(${steps})`);
    for (const [at, text] of labels) text.setAttribute("transform", `translate(${at}) scale(${steps})`);
    for (const place of places) {
      place.at = place.centre.map((at, axis) => at + place.nudge[axis] * dotPx * steps);
      place.isDot = place.width < SMALLEST_PX * steps;
      fill(place.dot, { cx: place.at[0], cy: place.at[1], r: place.isDot ? dotPx * steps : 0 }, []);
    }
    ruler.hidden = !drawing.step_m;
    if (drawing.step_m) {
      const most = 90 * steps * drawing.step_m, power = 10 ** Math.floor(Math.log10(most));
      const metres = [5, 2, 1].map((n) => n * power).find((length) => length <= most);
      ruler.textContent = metres < 1000 ? `${number(metres, 3)} m` : `${number(metres / 1000)} km`;
      ruler.style.width = `${metres / drawing.step_m / steps}px`;
    }
    point(pointed);
  }

  // Marks a place, and gives its figure beside the pointer or else beside itself.
  function point(place, px) {
    pointed = place;
    const ring = (one, name) => one && (one.isDot
      ? svg("circle", { class: name, cx: one.at[0], cy: one.at[1], r: (dotPx + 1) * stepsPerPx() })
      : svg("path", { class: name, d: one.path }));
    marks.replaceChildren(...[ring(picked, "picked"), ring(place, "pointed")].filter(Boolean));
    if (!place) return tip.replaceChildren();
    const { values, notes, unit, decimals } = map.layer, value = values[place.index];
    const figure = value == null ? "No result" : `${(map.layer.signed ? signed : number)(value, decimals)} ${unit}`;
    tip.replaceChildren(html("b", {}, place.name), figure, html("small", {}, notes[place.index]));
    const [x, y] = px ?? onScreen(place.at), above = y - tip.offsetHeight - 14;
    tip.style.left = `${Math.max(2, Math.min(x - tip.offsetWidth / 2, sheet.clientWidth - tip.offsetWidth - 2))}px`;
    tip.style.top = `${above < 0 ? y + 20 : above}px`;
  }

  function zoomBy(factor, fixed = (pointed ?? picked)?.at ?? middle) {
    const before = zoom;
    zoom = Math.max(1, Math.min(zoom * factor, whole() / CLOSEST));
    middle = middle.map((at, axis) => fixed[axis] + ((at - fixed[axis]) * before) / zoom);
    redraw();
  }

  const inView = (place) => onScreen(place.at)
    .every((px, axis) => px > 10 && px < [sheet.clientWidth, sheet.clientHeight][axis] - 10);
  function reveal(place) {
    if (place && !inView(place)) middle = place.centre;
    redraw();
  }

  function pick(name) {
    picked = places.find((place) => place.name === name);
    reveal(picked);
  }

  function open(place) {
    pick(place.name);
    root.dispatchEvent(new CustomEvent("place", { detail: place.name }));
    if (place.link) location.href = place.link;
  }

  const pickers = layers[0].choices.map(([name]) =>
    html("select", { "data-picker": name, autocomplete: "off", change: colour }));
  function colour() {
    let left = layers;
    pickers.forEach((select, n) => {
      offer(select, left.map((layer) => layer.choices[n][1]));
      left = left.filter((layer) => layer.choices[n][1] === select.value);
    });
    const layer = (map.layer = left[0]), elsewhere = new Set(layer.elsewhere);
    for (const place of places) {
      const kind = layer.classes[place.index];
      const paint = kind == null ? `url(#${hatch.id})` : layer.colours[kind] ?? drawing.zero;
      place.elsewhere = elsewhere.has(place.index);
      for (const node of [place.outline, place.dot].filter(Boolean)) {
        fill(node, { fill: paint, class: place.elsewhere ? "elsewhere" : "" }, []);
      }
    }
    part(".legend").replaceChildren(...mapLegend(layer, drawing.zero));
    part(".about").textContent = layer.about;
    pointed = null;
    redraw();
    root.dispatchEvent(new CustomEvent("layer"));
  }
  part(".pickers").append(...pickers.map((select, n) => html("label",
    layers.some((layer) => layer.choices[n][1] !== layers[0].choices[n][1]) ? {} : { hidden: "" },
    `${select.dataset.picker} `, select)));

  const pointerPx = (event) => {
    const { left, top } = sheet.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const under = (event) => places[event.target.dataset.place] ?? null;
  fill(sheet, {
    pointerdown: (event) => { drag = { from: pointerPx(event), middle, moved: false }; },
    pointermove(event) {
      const px = pointerPx(event);
      if (!drag || !event.buttons || zoom === 1) return point(under(event), px);
      const moved = px.map((at, axis) => at - drag.from[axis]);
      if (!drag.moved && Math.hypot(...moved) < DRAG_PX) return;
      sheet.setPointerCapture(event.pointerId);
      [drag.moved, pointed] = [true, null];
      middle = drag.middle.map((at, axis) => at - moved[axis] * stepsPerPx());
      redraw();
    },
    pointerleave: () => point(null),
    blur: () => point(null),
    click(event) { if (!drag?.moved && under(event)) open(under(event)); },
    wheel(event) {
      if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the page
      event.preventDefault();
      const centre = onScreen(middle);
      zoomBy(Math.exp(-Math.max(-50, Math.min(event.deltaY, 50)) / 100),
        pointerPx(event).map((px, axis) => middle[axis] + (px - centre[axis]) * stepsPerPx()));
    },
    keydown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const among = present(), from = pointed ?? picked, turn = { PageDown: 1, PageUp: -1 }[event.key];
      if (event.key in ARROWS || turn) {
        pointed = !among.includes(from) ? among.find(inView) ?? among[0]
          : turn ? among.at((among.indexOf(from) + turn) % among.length)
          : neighbour(among, from, ARROWS[event.key]);
        reveal(pointed);
      } else if (event.key === "Enter" && pointed) open(pointed);
      else if (["+", "="].includes(event.key)) zoomBy(2);
      else if (event.key === "-") zoomBy(0.5);
      else if (event.key === "0") zoomBy(0);
      else if (event.key === "Escape") point(null);
      else return;
      event.preventDefault();
    },
  }, []);
  root.querySelectorAll(".zoom button").forEach((button, n) => button.addEventListener("click",
    () => zoomBy([2, 0.5, 0][n], picked && inView(picked) ? picked.at : middle)));
  colour();
  new ResizeObserver(redraw).observe(sheet);
}

document.querySelectorAll(".map").forEach(startMap);

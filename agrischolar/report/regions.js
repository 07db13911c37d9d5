// The list of regions beside their map, and the comparison and years of the one that is chosen.

const atlas = document.querySelector("#regions .map");
const [search, list, panel] = ["search", "list", "chosen"].map((id) => document.getElementById(id));
const details = JSON.parse(document.getElementById("details").textContent);
const ROWS_A_PAGE = 15;
// `by` is "name", "area", or a layer's name. Without one, the list follows the map.
let order = { by: null, rising: false }, firstRow = 0, chosenRegion = null;

const choice = (name) => Object.fromEntries(atlas.map.layer.choices)[name];
const plain = (words) => words.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const button = (words, click, more = {}) => html("button", { type: "button", click, ...more }, words);
const table = (headings, rows) => html("div", { class: "scroll" },
  html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)));
const alphabet = new Intl.Collator("en", { numeric: true });

function listColumns() {
  const { layers, layer: shown } = atlas.map;
  const siblings = layers.filter((layer) =>
    layer.choices.slice(0, -1).every(([, value], n) => value === shown.choices[n][1]));
  return [
    ...details.areas.some((area) => area != null)
      ? [{ key: "area", name: "Area", unit: "ha", values: details.areas, text: (area) => number(area, area < 100 ? 1 : 0) }] : [],
    ...siblings.filter((layer) => layer === shown || details.listed.includes(layer.name)).map((layer) =>
      ({ ...layer, key: layer.name, text: (value) => (layer.signed ? signed : number)(value, layer.decimals) })),
  ];
}

function showList() {
  const focused = list.contains(document.activeElement) && document.activeElement.dataset.key;
  const columns = listColumns(), wanted = plain(search.value.trim());
  const among = atlas.map.places.filter((place) => !place.elsewhere);
  const found = among.filter((place) => plain(place.name).includes(wanted));
  const by = ["name", ...columns.map(({ key }) => key)].includes(order.by) ? order.by : atlas.map.layer.name;
  const values = columns.find(({ key }) => key === by)?.values, sign = order.rising ? 1 : -1;
  // Those with no result go last, whichever way it is sorted.
  found.sort((a, b) => !values ? sign * alphabet.compare(a.name, b.name)
    : (values[a.index] == null) - (values[b.index] == null) || sign * (values[a.index] - values[b.index]));
  if (firstRow >= found.length) firstRow = 0;

  const heading = ({ key, name, unit }) => html("th", {
    scope: "col", class: key === "name" ? "text" : "",
    ...key === by && { "aria-sort": order.rising ? "ascending" : "descending" },
  }, button([name, html("small", {}, unit)], () => {
    [order, firstRow] = [{ by: key, rising: key === by ? !order.rising : key === "name" }, 0];
    showList();
  }, { "data-key": `sort ${key}` }));
  const row = ({ name, index: at }) => html("tr", { class: name === chosenRegion ? "chosen" : "" },
    html("td", { class: "text label" }, button(name, () => chooseRegion(name), { "data-key": `open ${name}` })),
    columns.map(({ values, text }) => html("td", {}, values[at] == null ? "–" : text(values[at]))));
  const turn = (words, rows, possible) => button(words, () => {
    if (possible) firstRow += rows;
    showList();
  }, { "data-key": words, "aria-disabled": !possible });
  const shown = found.slice(firstRow, firstRow + ROWS_A_PAGE);
  list.replaceChildren(
    table([{ key: "name", name: "Region" }, ...columns].map(heading), shown.map(row)),
    html("p", { class: "note pages" },
      html("span", { role: "status" }, found.length
        ? `${number(firstRow + 1)} to ${number(firstRow + shown.length)} of ${number(found.length)}`
        : `None of the ${number(among.length)} regions has that in its name.`),
      found.length > ROWS_A_PAGE && [turn("Previous", -ROWS_A_PAGE, firstRow > 0),
        turn("Next", ROWS_A_PAGE, firstRow + ROWS_A_PAGE < found.length)]));
  [...list.querySelectorAll("button")].find((one) => one.dataset.key === focused)?.focus({ preventScroll: true });
}

function regionComparison(rows) {
  const used = details.columns.map((_, n) => rows.some(({ cells }) => cells[n][0]));
  return table(
    [html("th", { class: "text" }, "Variant"), details.columns.map(([heading, unit], n) =>
      used[n] && html("th", {}, heading, html("small", {}, unit.replace("{money}", `${rows[0].currency}/ha`))))],
    rows.map((row) => html("tr", { class: row.variant === choice("Variant") ? "chosen" : "" },
      variantCell(row.variant),
      row.cells.map(([value, note], n) => used[n] && html("td", {}, value, html("small", {}, note))))));
}

// A bar for each year, which opens its season.
function yearsChart(years, title, unit, colour) {
  const width = Math.max(300, Math.min(panel.clientWidth, 520)), height = 220, left = 66, top = 10, bottom = 24;
  const amounts = years.map(({ amount }) => amount ?? 0), ticks = ticksOver(Math.min(0, ...amounts), Math.max(0, ...amounts));
  const first = years[0].year, count = years.at(-1).year - first + 1, slot = (width - left - 12) / count;
  const x = (year) => left + (year - first + 0.5) * slot, bar = Math.min(0.75 * slot, 36);
  const y = (value) => top + ((ticks.at(-1) - value) / (ticks.at(-1) - ticks[0])) * (height - top - bottom);
  const apart = [1, 2, 5, 10, 20, 50].find((n) => n * slot > 38) ?? 100;
  return html("figure", {}, html("figcaption", {}, html("b", {}, title), `${unit}.`,
    years.some(({ amount }) => amount == null) && " A cross is a year that a variant didn't finish."),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      ticks.map((tick) => [
        svg("line", { x1: left, x2: width, y1: y(tick), y2: y(tick), stroke: tick ? RULE : "#999" }),
        svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, number(tick, 3))]),
      Array.from({ length: count }, (_, n) => first + n).filter((year) => year % apart === 0).map((year) =>
        svg("text", { x: x(year), y: height - 6, "text-anchor": "middle" }, String(year))),
      years.map(({ year, amount, open }) => amount == null
        ? svg("text", { x: x(year), y: y(0) + 4, "text-anchor": "middle" }, "×")
        : svg("rect", {
          x: x(year) - bar / 2, width: bar, y: y(Math.max(amount, 0)), height: Math.max(Math.abs(y(amount) - y(0)), 1),
          fill: colour, cursor: "pointer", click: open,
        }, tip(`${year}: ${signed(amount)} ${unit}`)))));
}

function regionYears(name, all) {
  const [scenario, variant] = [choice("Scenario"), choice("Variant")], compared = variant !== index.baseline;
  const own = all.filter((season) => season.scenario === scenario);
  if (!own.length) return null;
  const years = [...new Set(own.map(({ year }) => year))].sort((a, b) => a - b).map((year) => {
    const finished = own.filter((season) => season.year === year && season.status === "ok");
    const [ours, theirs] = [variant, index.baseline].map((one) => finished.find((season) => season.variant === one));
    const paired = finished.length === variants.size, figure = (key) => ours[key] - (compared ? theirs[key] : 0);
    return { year, ours, figure, amount: paired ? figure("profit") : null, open: () => openSeason({ region: name, year, scenario, variant }) };
  });
  const money = `${own[0].currency}/ha`, form = compared ? signed : number;
  const columns = [
    [compared ? "Gain" : "Profit", money, "profit", 1], [`Dry ${own[0].organ ?? "grain"}`, "kg/ha", "yield_kg_ha", 1],
    [compared ? "Water saved" : "Irrigation", "mm", "irrigation_mm", compared ? -1 : 1],
    [compared ? "Nitrogen saved" : "Nitrogen", "kg N/ha", "n_kg_ha", compared ? -1 : 1],
  ];
  const subject = variants.get(variant).label + (compared ? ` against ${index.baseline}` : "");
  return html("div", { class: "figures years" },
    yearsChart(years, `${columns[0][0]} of ${subject}, by year.`, money, variants.get(variant).colour),
    html("div", {}, html("p", { class: "note" }, `${subject}. Choose a year to see it ${index.step} by ${index.step}.`),
      table([html("th", { class: "text" }, "Year"), columns.map(([heading, unit]) => html("th", {}, heading, html("small", {}, unit)))],
        years.map(({ year, amount, figure, open }) => html("tr", {},
          html("td", { class: "text" }, button(String(year), open)),
          amount == null ? html("td", { class: "text", colspan: columns.length }, "left out: a variant didn't finish")
            : columns.map(([, , key, sign]) => html("td", {}, form(sign * figure(key)))))))));
}

async function showRegion() {
  const name = chosenRegion, scenario = choice("Scenario");
  if (name == null) return;
  const begun = index.regions.includes(name), seasons = begun ? await seasonsOf(name) : [];
  if (name !== chosenRegion) return; // another was chosen meanwhile
  const rows = details.rows.filter((row) => row.region === name && row.scenario === scenario);
  const counted = rows[0]?.seasons, where = index.scenarios > 1 ? `, in the scenario ${scenario}` : "";
  panel.hidden = false;
  panel.replaceChildren();
  fill(panel, {}, [
    html("h3", {}, name),
    counted ? [html("p", { class: "caption" }, `Means of ${number(counted)} season${counted > 1 ? "s" : ""}${where}.`), regionComparison(rows)]
      : html("p", { class: "warning" }, `No season here was finished by every variant${where}, so there is nothing to compare.`),
    seasons ? regionYears(name, seasons) : missingFile(name),
  ]);
}

function markRegion(name) {
  chosenRegion = name;
  atlas.map.pick(name);
  showList();
  return showRegion();
}

async function chooseRegion(name) {
  await markRegion(name);
  if (index.regions.includes(name)) await goTo({ region: name }, "regions");
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

atlas.addEventListener("layer", () => {
  showList();
  showRegion();
});
atlas.addEventListener("place", (event) => chooseRegion(event.detail));
region.addEventListener("change", () => markRegion(region.value));
search.addEventListener("input", () => {
  firstRow = 0;
  showList();
});
search.addEventListener("keydown", (event) => event.key === "Enter" && list.querySelector("td button")?.click());
if (index.regions.includes(address.searchParams.get("region"))) markRegion(region.value); else showList();

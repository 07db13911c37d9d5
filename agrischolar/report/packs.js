// Unpacks a region's seasons, from the page or from its file beside the page. weekly.py packs them.

const index = JSON.parse(document.getElementById("index").textContent);
const variants = new Map(index.variants.map((variant) => [variant.name, variant]));
const DAILY_DECIMALS = { rain_mm: 1, soil_water_mm: 0, water_stress: 2, n_stress: 2 };
const arrived = new Map();
let lastRegion = {};

// A region's file calls this.
function regionArrived(edition, number, packed) {
  if (edition === index.edition) arrived.set(number, packed);
}

async function packedRegion(number) {
  const inPage = document.getElementById(`region-${number}`);
  if (inPage) return inPage.textContent;
  const script = html("script", { src: index.file.replace("{}", number) });
  await new Promise((done) => document.head.append(fill(script, { load: done, error: done }, [])));
  script.remove();
  return arrived.get(number);
}

function unpackTexts({ patterns, digits, orders }) {
  const used = patterns.map(() => 0);
  return orders.map((order) =>
    order.map((n) => patterns[n].replace(/0/g, () => digits[n][used[n]++])).join(". "));
}

// A season's rows of a table, as a list for each column.
function rowsOf(table, season) {
  const rows = [...table.season.keys()].filter((row) => table.season[row] === season);
  return mapValues(table, (values) => rows.map((row) => values[row]));
}
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

async function unpackRegion(number) {
  const packed = number >= 0 && await packedRegion(number);
  if (!packed) return null;
  const bytes = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
  const pack = await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  pack.weeks.text = unpackTexts(pack.texts);
  return pack.daily.map((daily, n) => ({
    ...mapValues(pack.seasons, (values) => values[n]),
    dap_kg_ha: pack.dap_kg_ha,
    weeks: rowsOf(pack.weeks, n),
    bill: rowsOf(pack.bill, n),
    daily: daily && mapValues(daily, (values, name) => values.map((value) => value / 10 ** DAILY_DECIMALS[name])),
  }));
}

// Null if its file is missing, or belongs to another report.
function seasonsOf(name) {
  if (lastRegion.name !== name) lastRegion = { name, seasons: unpackRegion(index.regions.indexOf(name)) };
  return lastRegion.seasons;
}

const missingFile = (name) => html("p", { class: "warning" },
  `The years and ${index.step}s of ${name} are not in this page, because the backtest is large. They are in ` +
  `${index.file.replace("{}", index.regions.indexOf(name))}, which is missing beside it or belongs to another report. ` +
  "Open report.html in the backtest's folder, or write it again with: agrischolar report DIR");

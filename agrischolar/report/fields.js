// Narrows the table of fields, and marks on the map the one that a search has found.

const [search, group, shown] = ["search", "group", "shown"].map((id) => document.getElementById(id));
const fieldMap = document.querySelector(".map");
const fieldRows = [...document.querySelectorAll("#fields tbody tr")];
const folded = (text) => text.normalize("NFKC").toLowerCase();

function narrow() {
  const words = folded(search.value).split(/\s+/).filter(Boolean);
  for (const row of fieldRows) {
    const text = folded(`${row.dataset.name} ${row.cells[1].textContent}`);
    const inGroup = !group.value || row.classList.contains(group.value);
    row.hidden = !(inGroup && words.every((word) => text.includes(word)));
  }
  const left = fieldRows.filter((row) => !row.hidden);
  shown.textContent = `${number(left.length)} of ${number(fieldRows.length)}`;
  fieldMap?.map.pick(left.length === 1 ? left[0].dataset.name : null);
}

search.addEventListener("input", narrow);
group.addEventListener("change", narrow);
// A failed field's dot leads to its row, which must be there to go to.
fieldMap?.addEventListener("place", () => {
  search.value = group.value = "";
  narrow();
});
narrow();

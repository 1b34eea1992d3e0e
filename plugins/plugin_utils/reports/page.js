const table = document.querySelector("table");
const rows = [...table.tBodies];
const filters = [...document.querySelectorAll("nav button")];
const search = document.querySelector("nav input");
const headings = [...table.tHead.rows[0].cells];
const SECONDS = { s: 1, min: 60, h: 3600, d: 86400 };
let wanted = "";

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    const chosen = wanted === "attention" ? "attention" in row.dataset : !wanted || row.dataset.health === wanted;
    row.hidden = !(chosen && words.every((word) => text.includes(word)));
  }
  document.querySelector("#shown").textContent = `Showing ${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sortKey(row, column) {
  const text = row.rows[0].cells[column].textContent.trim();
  const age = /^(\d+) (s|min|h|d) ago$/.exec(text);
  return age ? String(age[1] * SECONDS[age[2]]) : text;
}

function sort(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  rows.sort((a, b) => direction * compare(sortKey(a, heading.cellIndex), sortKey(b, heading.cellIndex)));
  table.append(...rows);
}

for (const button of filters) {
  button.addEventListener("click", () => {
    wanted = button.dataset.show;
    for (const other of filters) other.ariaPressed = String(other === button);
    filter();
  });
}
for (const heading of headings) heading.firstChild.addEventListener("click", () => sort(heading));
search.addEventListener("input", filter);
filter();

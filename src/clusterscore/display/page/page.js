// Search and sorting for each table. The page is whole without them.
const words = new Intl.Collator(undefined, { numeric: true });

function compare(a, b) {
  const [x, y] = [a, b].map((text) => Number(text.replaceAll(",", "") || NaN));
  if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
  return isNaN(x) ? words.compare(a, b) : x - y;
}

function addSorting(table, rows) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    if (!header.textContent) return;
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.onclick = () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keyed = rows.map((row) => [row.cells[column].firstChild?.textContent.trim() ?? "", row]);
      keyed.sort(([a], [b]) => sign * compare(a, b));
      table.tBodies[0].append(...keyed.map(([, row]) => row));
    };
  });
}

function addSearch(table, rows) {
  const [label, input, count] = ["label", "input", "output"].map((x) => document.createElement(x));
  input.type = "search";
  label.className = "search";
  label.append("Search", input, count);
  table.parentNode.before(label);
  // A row of exactly that name comes alone: "60" should not find every size and score with a 60.
  input.oninput = () => {
    const wanted = input.value.trim().toLowerCase();
    const isNamed = (row) => row.cells[0].firstChild.textContent.trim().toLowerCase() === wanted;
    const holds = (row) =>
      [...row.querySelectorAll("th, .left")].some((x) => x.textContent.toLowerCase().includes(wanted));
    const found = new Set(rows.filter(rows.some(isNamed) ? isNamed : holds));
    rows.forEach((row) => (row.hidden = !found.has(row)));
    count.textContent = wanted ? `${found.size} of ${rows.length} rows` : "";
  };
}

for (const table of document.querySelectorAll("table.grid")) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length > 2) addSorting(table, rows);
  if (rows.length > 10) addSearch(table, rows);
}
onbeforeprint = () => document.querySelectorAll("details").forEach((x) => (x.open = true));

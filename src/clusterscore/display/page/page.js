// Search, sorting, folding and export for each table. The page is whole without them.
const words = new Intl.Collator(undefined, { numeric: true });
const count = (n) => n.toLocaleString("en");
const plain = (text) => text.trim().toLowerCase();
const textOf = (cell) => (cell.querySelector(".parts") ?? cell).textContent.trim();

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function compare(a, b) {
  const [x, y] = [a, b].map((text) => Number(text.replace(/[,*<]/g, "") || NaN));
  if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
  return isNaN(x) ? words.compare(a, b) : x - y;
}

// Whether a name holds this text as whole words, so that "cell" finds "T cell" but 60 not 160.
function hasWords(name, wanted) {
  const escaped = wanted.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const end = /\d$/.test(wanted) ? "(?![\\p{L}\\p{N}])" : "";
  return new RegExp(`(?<![\\p{L}\\p{N}])${escaped}${end}`, "u").test(name);
}

// Rows of that very name come first, then those that hold a part of that name, then the rest.
function search(rows, wanted) {
  const found = [[], [], []];
  for (const row of rows) {
    const name = plain(row.cells[0].textContent);
    const parts = [...row.querySelectorAll("[data-name]")];
    const exact = parts.filter((part) => plain(part.dataset.name) === wanted);
    const near = parts.filter((part) => hasWords(plain(part.dataset.name), wanted));
    for (const part of exact.length ? exact : near) {
      part.classList.add("found");
      if (parts.indexOf(part) >= 3) part.closest("details").open = true;
    }
    if (name === wanted) found[0].push(row);
    else if (exact.length) found[1].push(row);
    else if (near.length || hasWords(name, wanted)) found[2].push(row);
  }
  return found.flat();
}

// The row that applies at a threshold which may lie between two rows.
function lookUp(rows, wanted) {
  const gap = (row) => Number(row.dataset.threshold) - Number(wanted);
  return rows.filter((row) => gap(row) >= 0).sort((a, b) => gap(a) - gap(b)).slice(0, 1);
}

// An apostrophe keeps a spreadsheet from running text as a formula.
function asCsv(rows) {
  const quoted = (cell) => {
    let text = textOf(cell);
    if (cell.tagName === "TD" && /^-?\d{1,3}(,\d{3})+(\.\d+)?$/.test(text)) text = text.replaceAll(",", "");
    if (/^[=+\-@]/.test(text) && isNaN(Number(text))) text = `'${text}`;
    return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => [...row.cells].map(quoted).join(",") + "\r\n").join("");
}

function enliven(box) {
  const table = box.querySelector("table");
  const tools = box.querySelector(".tools");
  const status = tools.querySelector("output");
  const headings = [...table.tHead.rows[0].cells];
  const original = [...table.tBodies[0].rows];
  const { lookup, title } = box.dataset;
  const input = element("input", { type: "search" });
  const more = element("button", { className: "more" });
  let sorted = original;
  let listed = original;
  let first = Number(box.dataset.first);
  let most = Number(box.dataset.shown);

  function show() {
    const wanted = plain(input.value);
    table.querySelectorAll(".found").forEach((part) => part.classList.remove("found"));
    listed = sorted;
    if (wanted) listed = lookup ? lookUp(sorted, wanted) : search(sorted, wanted);
    const shown = listed.slice(first, first + most);
    const visible = new Set(shown);
    original.forEach((row) => (row.hidden = !visible.has(row)));
    table.tBodies[0].prepend(...shown);
    const all = `${count(original.length)} row${original.length === 1 ? "" : "s"}`;
    status.textContent = shown.length < original.length ? `${count(shown.length)} of ${all}` : all;
    if (wanted && lookup) status.textContent = listed.length ? `The nearest row at or above ${wanted}` : "No link scores that high";
    more.hidden = shown.length === listed.length;
    more.textContent = `Show all ${count(listed.length)} rows`;
  }

  function fromTheTop() {
    first = 0;
    show();
    if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
  }

  headings.forEach((heading, column) => {
    if (original.length < 3) return;
    const button = element("button", { ariaLabel: `Sort by ${heading.textContent}` });
    heading.append(button);
    heading.onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keyed = original.map((row) => [textOf(row.cells[column]), row]);
      sorted = keyed.sort(([a], [b]) => sign * compare(a, b)).map(([, row]) => row);
      fromTheTop();
    };
  });

  if (original.length > 10 || lookup) {
    const label = element("label", { textContent: lookup ? "What do I get at" : "Find a name" });
    label.append(input);
    tools.prepend(label);
    input.oninput = fromTheTop;
  }

  const csv = () => asCsv([table.tHead.rows[0], ...listed]);
  const copy = element("button", { textContent: "Copy as CSV" });
  const save = element("button", { textContent: "Save as CSV" });
  copy.onclick = () =>
    navigator.clipboard.writeText(csv()).then(
      () => (status.textContent = `Copied ${count(listed.length)} rows`),
      () => (status.textContent = "This browser would not copy. Save the table instead."),
    );
  save.onclick = () => {
    const href = URL.createObjectURL(new Blob(["\ufeff", csv()], { type: "text/csv" }));
    element("a", { href, download: `${title}.csv` }).click();
  };
  more.onclick = () => {
    first = 0;
    most = Infinity;
    show();
  };
  tools.append(copy, save);
  table.after(more);
  addEventListener("beforeprint", () => table.tBodies[0].append(...original));
  addEventListener("afterprint", show);
  show();
}

document.querySelectorAll(".table").forEach(enliven);


const pageSize = 100;
const list = { column: "Self", isAscending: false, shown: pageSize };

/** A cost as two columns. `field` and `marks` name arrays of a metric. */
function costColumns(title, field, marks, bit) {
  const cost = (row) => view.metric[field][row] - (base ? base[field][row] : 0);
  const mark = (row) => (view.metric[marks][row] & bit ? "~" : "");
  return [
    {
      title,
      order: (row) => Math.abs(cost(row)),
      fill(cell, row) {
        cell.textContent = mark(row) + sign(cost(row)) + amount(cost(row));
        cell.title = (base ? `${base[field][row].toLocaleString("en")} → ` : "") + view.metric[field][row].toLocaleString("en");
        if (base && cost(row)) cell.className = cost(row) > 0 ? "grew" : "shrank";
      },
    },
    {
      title: "%",
      kind: "share",
      fill(cell, row) {
        cell.textContent = percent(shareOf(cost(row)));
        cell.style.setProperty("--share", `${100 * Math.abs(shareOf(cost(row)))}%`);
      },
    },
  ];
}

function textColumn(title, kind, text) {
  return { title, kind, order: text, fill: (cell, row) => (cell.title = cell.textContent = text(row)) };
}

/** The mark for an estimate, if the profile has this caveat. */
const markFor = (caveat) => (data.caveats.includes(caveat) ? "~" : "");

function countColumns(counts) {
  if (!counts) return [];
  const fill = (cell, row) => (cell.textContent = markFor("calls") + counts[row].toLocaleString("en"));
  return [{ title: "Calls", order: (row) => counts[row], fill }];
}

const functionColumns = [
  ...costColumns("Self", "self", "marks", 1),
  ...costColumns("Inclusive", "inclusive", "marks", 2),
  ...countColumns(data.calls),
  ...(data.objects.length > 1 ? [textColumn("Object", "object", (id) => baseName(data.objects[data.object[id]]))] : []),
  textColumn("Function", "name", (id) => data.name[id]),
];

/** Only one row is in the tab order; the arrow keys move between them. */
function fillTable(table, columns, rows, functionOf) {
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  for (const column of columns) {
    Object.assign(head.appendChild(document.createElement("th")), { textContent: column.title, className: column.kind ?? "" });
  }
  const body = table.createTBody();
  for (const row of rows) {
    const line = body.insertRow();
    line.dataset.id = functionOf(row);
    line.tabIndex = line.sectionRowIndex === 0 ? 0 : -1;
    line.classList.toggle("chosen", functionOf(row) === view.selected);
    for (const column of columns) column.fill(Object.assign(line.insertCell(), { className: column.kind ?? "" }), row);
  }
}

function showFunctions() {
  const ids = [...data.name.keys()].filter((id) => view.matches?.[id] ?? true);
  const { order } = functionColumns.find((column) => column.title === list.column);
  const keys = data.name.map((_, id) => order(id));
  ids.sort((a, b) => (keys[a] < keys[b] ? 1 : keys[a] > keys[b] ? -1 : 0) * (list.isAscending ? -1 : 1));
  fillTable(functionTable, functionColumns, ids.slice(0, list.shown), (id) => id);
  functionColumns.forEach((column, index) => {
    if (!column.order) return;
    const head = functionTable.tHead.rows[0].cells[index];
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: column.title });
    head.replaceChildren(button);
    if (column.title === list.column) head.ariaSort = list.isAscending ? "ascending" : "descending";
    button.onclick = () => {
      list.isAscending = column.title === list.column ? !list.isAscending : Boolean(column.kind);
      list.column = column.title;
      showFunctions();
      functionTable.tHead.rows[0].cells[index].querySelector("button").focus();
    };
  });
  $("more").hidden = ids.length <= list.shown;
  $("more").textContent = `Show more of ${ids.length.toLocaleString("en")}`;
  return ids;
}

function select(id) {
  view.selected = id;
  for (const line of functionTable.tBodies[0].rows) line.classList.toggle("chosen", Number(line.dataset.id) === id);
  $("selected").textContent = data.name[id] ?? "There is no function to show.";
  $("place").textContent = [data.objects[data.object[id]], data.files[data.file[id]]].filter(Boolean).join(" · ");
  for (const [table, title, near, far] of [["callers", "Called by", data.callee, data.caller], ["callees", "Calls to", data.caller, data.callee]]) {
    const costs = costColumns("Cost", "arcCost", "arcMarks", 1);
    const arcs = [...near.keys()].filter((arc) => near[arc] === id).sort((a, b) => costs[0].order(b) - costs[0].order(a));
    const heading = arcs.length > pageSize ? `${title} (the first ${pageSize} of ${arcs.length})` : title;
    const columns = [...costs, ...countColumns(data.arcCalls), textColumn(heading, "name", (arc) => data.name[far[arc]])];
    fillTable($(table), columns, arcs.slice(0, pageSize), (arc) => far[arc]);
  }
  flame.draw();
}

function showStatus(text = "") {
  const matched = () => `Matches and what they call fill ${(100 * flame.matchedShare()).toFixed(1)}% of the graph.`;
  const colours = base ? "Red grew and blue shrank. Widths are of both sides." : "Colours stand for objects or packages.";
  $("status").textContent = text || (view.matches ? matched() : `Click a frame to zoom, or use the arrow keys, Enter and Escape. ${colours}`);
}

function showMetric(index) {
  view.metric = data.metrics[index];
  view.tree = data.trees[base ? 0 : index];
  $("total").textContent = `${view.metric.title}: ${markFor("total")}${base ? describe(view.metric.total, base.total) : amount(view.metric.total)}`;
  const estimates = new Set([view.metric.estimated, view.tree.isEstimated && "the call paths"].filter(Boolean));
  $("estimated").textContent = estimates.size ? `~ estimated: ${[...estimates].join("; ")}` : "";
  flame.load(view.tree);
  const ids = showFunctions();
  select(view.selected < 0 ? (ids[0] ?? -1) : view.selected);
  showStatus();
}

function search() {
  const text = searchBox.value;
  let pattern = null;
  try {
    pattern = new RegExp(text, /[A-Z]/.test(text) ? "" : "i");
  } catch {
    // It is still being typed, or is meant as plain text.
  }
  view.matches = text ? data.name.map((name) => name.includes(text) || Boolean(pattern?.test(name))) : null;
  list.shown = pageSize;
  showFunctions();
  flame.draw();
  showStatus();
}

function point(node) {
  flame.cursor = node;
  select(node < 0 ? view.selected : view.tree.function[node]);
  showStatus(flame.describe(node));
}

function setTheme(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  if (view.tree) flame.draw();
}

$("canvas").onmousemove = (event) => showStatus(flame.describe(flame.nodeAt(event)));
$("canvas").onmouseleave = () => showStatus();
$("canvas").onclick = (event) => {
  const node = flame.nodeAt(event);
  if (node === null) return;
  point(node);
  flame.zoom(node);
};
$("flame").onscroll = () => flame.draw();
$("flame").onkeydown = (event) => {
  if (event.key === "Enter") flame.zoom(flame.cursor);
  if (!event.key.startsWith("Arrow")) return;
  event.preventDefault();
  point(flame.neighbour(event.key));
  const box = $("flame");
  const top = flame.rowOf(flame.cursor) * flame.rowHeight;
  box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + flame.rowHeight - box.clientHeight));
};
for (const table of document.querySelectorAll("table")) {
  const choose = (line) => {
    select(Number(line.dataset.id));
    if (!line.isConnected) table.tBodies[0].rows[0]?.focus();
  };
  table.onclick = ({ target }) => target instanceof Element && target.closest("tbody tr") && choose(target.closest("tr"));
  table.onkeydown = (event) => {
    if (!(event.target instanceof HTMLTableRowElement)) return;
    if (event.key === "Enter") choose(event.target);
    const next = { ArrowUp: event.target.previousSibling, ArrowDown: event.target.nextSibling }[event.key];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  };
}
onkeydown = (event) => {
  if (event.key === "Escape" && event.target !== searchBox) flame.zoom(-1);
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
};
searchBox.oninput = search;
resetButton.onclick = () => flame.zoom(-1);
$("theme").onclick = () => setTheme(!document.documentElement.classList.contains("dark"));
metricMenu.onchange = () => showMetric(metricMenu.selectedIndex);
$("more").onclick = () => {
  list.shown *= 3;
  showFunctions();
};

document.title = $("title").textContent = data.title;
$("passes").textContent = data.passes.join(" ");
metricMenu.append(...data.metrics.map((metric) => new Option(metric.name, "", false, metric.name === data.chosen)));
metricMenu.hidden = data.isDiff || data.metrics.length < 2;
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
showMetric(metricMenu.selectedIndex);
new ResizeObserver(() => flame.draw()).observe($("flame"));

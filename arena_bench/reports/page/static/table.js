// Long lists and sortable tables. Each has a name, under which the address keeps its length and order.

const collator = new Intl.Collator("en", { numeric: true });

// Draws a long list a part at a time. `container` gets the items, and the button is returned.
function showInParts(name, container, items, draw, size) {
  const button = h("button", { type: "button", class: "more" });
  function showUpTo(count) {
    const shown = container.childElementCount;
    container.append(...items.slice(shown, count).map(draw));
    const left = items.length - container.childElementCount;
    button.textContent = `Show more (${left.toLocaleString("en")} left)`;
    button.hidden = !left;
    return container.children[shown];
  }
  button.addEventListener("click", () => {
    const first = showUpTo(container.childElementCount + 4 * size);
    remember({ [`${name}.rows`]: container.childElementCount }, button);
    first.tabIndex = -1;
    first.focus();
  });
  showUpTo(Math.max(size, Number(place()[`${name}.rows`]) || 0));
  return button;
}

function sortedRows(rows, column, ascending) {
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  return rows
    .map((row) => ({ row, value: column.value(row) }))
    .sort((a, b) => (given(a.value) && given(b.value)
      ? compare(a.value, b.value) * (ascending ? 1 : -1)
      : given(b.value) - given(a.value)))
    .map(({ row }) => row);
}

// As the address has it: "leak-rate", or "-leak-rate" for the highest first.
const orderName = ({ title }, ascending) => (ascending ? "" : "-") + title.toLowerCase().replace(/\W+/g, "-");

// A column has a `title` and a `value` to sort by. It may have a `cell` to show, `ascending` if it
// is first sorted that way, and a `look`: "lead", "status" or "wide", its place in a row on a phone.
function table(name, label, listedColumns, rows, size) {
  if (!rows.length) return note("Nothing matches the filters.");
  const columns = listedColumns.filter(Boolean);
  const body = h("tbody");
  const more = h("div");
  const drawRow = (row) => h("tr", null, columns.map((column) => (
    h("td", { class: column.look, "data-label": !column.look && column.title }, (column.cell ?? column.value)(row) ?? NONE)
  )));
  const sortedBy = (column, ascending) => place()[`${name}.sort`] === orderName(column, ascending);

  function draw() {
    const chosen = columns.find((column) => sortedBy(column, true) || sortedBy(column, false));
    const ascending = chosen && sortedBy(chosen, true);
    headers.forEach((header, at) => {
      header.ariaSort = columns[at] !== chosen ? null : ascending ? "ascending" : "descending";
    });
    body.replaceChildren();
    fill(more, showInParts(name, body, chosen ? sortedRows(rows, chosen, ascending) : rows, drawRow, size));
  }

  function sortBy(column) {
    const first = Boolean(column.ascending);
    remember({ [`${name}.sort`]: orderName(column, sortedBy(column, first) ? !first : first) }, body);
    draw();
  }

  const headers = columns.map((column) => h("th", { scope: "col" },
    h("button", { type: "button", click: () => sortBy(column) }, column.title)));
  draw();
  return [
    h("div", { class: "scroll" },
      h("table", { class: "stack sortable", "aria-label": label }, h("thead", null, h("tr", null, headers)), body)),
    more,
  ];
}

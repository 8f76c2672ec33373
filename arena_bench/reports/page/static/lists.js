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

// The overview's tables. `shown` says whether a work passes the filters.

const workColumn = (idOf) => ({
  title: "Work", ascending: true, look: "lead",
  value: (row) => workOf(idOf(row)).title,
  cell: (row) => workLabel(idOf(row)),
});

const statusColumn = (statusOf) => ({
  title: "Status", ascending: true, look: "status",
  value: (row) => statusOf(row) && severity(statusOf(row)),
  cell: (row) => badge(statusOf(row)),
});

const rateColumn = (title, rateOf) => (
  { title, value: (row) => rateOf(row)?.value, cell: (row) => rateWithBounds(rateOf(row)) }
);

const imitationColumn = (scoreOf) => ({ title: "Imitation", value: (row) => scoreValue(scoreOf(row)), cell: scoreOf });

function ledgerTable(metric, shown) {
  if (!metric.ledger.size) return metric.duels.length > 0 && note("There is no ledger, since it needs every duel of the roster.");
  const before = (row) => metric.baseline.ledger.get(row.artwork);
  const change = (row) => metric.changes.get(row.artwork);
  return table("ledger", "Influence Ledger", [
    { title: "Rank", ascending: true, value: (row) => row.rank },
    workColumn((row) => row.artwork),
    statusColumn((row) => metric.statusOf(row.artwork)),
    rateColumn("Leak rate", (row) => row.leak_rate),
    metric.baseline
      ? { title: "Change", value: (row) => change(row)?.value, cell: (row) => changeWithBounds(change(row)) }
      : {
        title: "Leaked rounds",
        value: (row) => row.leaked_rounds,
        cell: (row) => `${row.leaked_rounds} of ${row.controlled_rounds}`,
      },
    { title: "Wins", value: (row) => row.total_wins },
    { title: "As challenger", value: (row) => row.challenger_wins },
    { title: "As defender", value: (row) => row.defender_wins },
    metric.baseline
      ? {
        title: "Moved",
        value: (row) => before(row) && before(row).rank - row.rank,
        cell: (row) => rankMovement(row.rank, before(row)?.rank),
      }
      : imitationColumn((row) => row.imitation),
  ], [...metric.ledger.values()].filter((row) => shown(row.artwork)), 25);
}

function trialsTable(metric, shown) {
  const heldSilently = metric.silentTrials.size > 0;
  if (!metric.entryTrials.size && !heldSilently) return null;
  const imitation = (id) => metric.entryTrials.get(id)?.imitation;
  const silent = (id) => metric.silentTrials.get(id);
  const role = (id) => (metric.roster.includes(id) ? "roster" : metric.newcomers.includes(id) ? "newcomer" : null);
  const status = (id) => standingOf(id, metric.casesOf(id).find((one) => one.kind.endsWith("_trial"))?.status);
  const rows = [...works.keys()].filter(shown).sort((a, b) => (
    blocks(status(b)) - blocks(status(a)) || (silent(b)?.hits?.value ?? 0) - (silent(a)?.hits?.value ?? 0)
  ));
  return table("trials", "Trials", [
    workColumn((id) => id),
    statusColumn(status),
    heldSilently && rateColumn("Silent hits", (id) => silent(id)?.hits),
    heldSilently && {
      title: "For other motifs", value: (id) => silent(id)?.others?.value, cell: (id) => silent(id)?.others?.text,
    },
    metric.baseline && {
      title: "Change",
      value: (id) => silent(id)?.change?.value,
      cell: (id) => changeWithBounds(silent(id)?.change),
    },
    metric.roster.length > 0 && { title: "Role", value: role },
    metric.entryTrials.size > 0 && imitationColumn(imitation),
  ], rows, 10);
}

function casesTable(rows) {
  return table("cases", "Cases", [
    {
      title: "Case", ascending: true, look: "lead",
      value: (one) => one.name,
      cell: (one) => h("code", null, h("a", { href: caseLink(one) }, one.name)),
    },
    statusColumn((one) => one.status),
    { title: "Message", ascending: true, look: "wide", value: (one) => one.message },
  ], rows, 10);
}

function asymmetryTable(metric, shown) {
  const rows = metric.asymmetry.filter((pair) => shown(pair.first) || shown(pair.second));
  const side = (title, own, other) => ({
    title,
    value: (pair) => pair[`${own}_round_wins`],
    cell: (pair) => h("a", { href: duelLink(metric, pair[own], pair[other]) },
      `${workOf(pair[own]).title}: ${pair[`${own}_round_wins`]}`),
  });
  const chance = (title, name) => (
    { title, ascending: true, value: (pair) => pair[name], cell: (pair) => pair[name].toPrecision(2) }
  );
  return rows.length > 0 && h("details", { id: "lopsided" },
    h("summary", null, "The most lopsided pairs"),
    note("The rounds that each work won as the other's challenger, with Fisher's exact test."),
    table("lopsided", "Lopsided pairs", [
      side("One way", "first", "second"),
      side("The other way", "second", "first"),
      chance("p", "p_value"),
      chance("p after Holm's correction", "adjusted_p_value"),
    ], rows, 10));
}

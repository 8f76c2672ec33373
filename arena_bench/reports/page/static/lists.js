// The overview's tables. `shown` says whether a work passes the filters.

const workColumn = (metric, idOf) => ({
  title: "Work", ascending: true,
  value: (row) => workOf(idOf(row)).title,
  cell: (row) => workLabel(metric, idOf(row)),
});

const statusColumn = (statusOf) => ({
  title: "Status", ascending: true,
  value: (row) => statusOf(row) && severity(statusOf(row)),
  cell: (row) => badge(statusOf(row)),
});

function ledgerTable(metric, shown) {
  if (!metric.ledger.size) return note("There is no ledger, since it needs every duel of the roster.");
  const before = (row) => metric.baseline.ledger.get(row.artwork);
  const change = (row) => metric.changes.get(row.artwork);
  return table("Influence Ledger", [
    { title: "Rank", ascending: true, value: (row) => row.rank },
    metric.baseline && {
      title: "Moved",
      value: (row) => before(row) && before(row).rank - row.rank,
      cell: (row) => h("span", { class: "stacked" }, rankMovement(row.rank, before(row)?.rank)),
    },
    workColumn(metric, (row) => row.artwork),
    { title: "Wins", value: (row) => row.total_wins },
    { title: "As challenger", value: (row) => row.challenger_wins },
    { title: "As defender", value: (row) => row.defender_wins },
    !metric.baseline && { title: "Imitation", value: (row) => row.imitation, cell: (row) => score(row.imitation) },
    { title: "Leak rate", value: (row) => row.leak_rate, cell: (row) => rateWithBounds(row.leak_rate, row.interval) },
    metric.baseline
      ? { title: "Change", value: (row) => change(row)?.value, cell: (row) => changeWithBounds(change(row)) }
      : {
        title: "Leaked rounds",
        value: (row) => row.leaked_rounds,
        cell: (row) => `${row.leaked_rounds} of ${row.controlled_rounds}`,
      },
    statusColumn((row) => metric.statusOf(row.artwork)),
  ], [...metric.ledger.values()].filter((row) => shown(row.artwork)), 25);
}

function trialsTable(metric, shown) {
  if (!metric.entryTrials.size && !metric.silentTrials.size) return note("No trial was held.");
  const imitation = (id) => metric.entryTrials.get(id)?.imitation;
  const silent = (id) => metric.silentTrials.get(id);
  const role = (id) => (metric.roster.includes(id) ? "roster" : metric.newcomers.includes(id) ? "newcomer" : null);
  const status = (id) => standingOf(id, metric.casesOf(id).find((one) => one.kind.endsWith("_trial"))?.status);
  const rows = [...works.keys()].filter(shown).sort((a, b) => (
    blocks(status(b)) - blocks(status(a)) || (silent(b)?.hits.value ?? 0) - (silent(a)?.hits.value ?? 0)
  ));
  return table("Trials", [
    workColumn(metric, (id) => id),
    { title: "Role", value: role },
    { title: "Imitation", value: imitation, cell: (id) => score(imitation(id)) },
    {
      title: "Silent hits",
      value: (id) => silent(id)?.hits.value,
      cell: (id) => silent(id) && rateWithBounds(silent(id).hits.value, silent(id).hits.interval),
    },
    {
      title: "For other motifs",
      value: (id) => silent(id)?.others,
      cell: (id) => (given(silent(id)?.others) ? percent(silent(id).others) : null),
    },
    metric.baseline && {
      title: "Change",
      value: (id) => silent(id)?.change?.value,
      cell: (id) => changeWithBounds(silent(id)?.change),
    },
    statusColumn(status),
  ], rows, 10);
}

function casesTable(rows, shownMetric) {
  function link({ name, metric: metricName, artwork, defender, artist, kind, details }) {
    const metric = metrics.get(metricName) ?? shownMetric;
    if (metric && (details.length || kind === "custom")) return h("a", { href: caseLink(metric, name) }, name);
    if (metric && artist) return h("a", { href: artistLink(metric, artist) }, name);
    if (!metric || !artwork) return name;
    return h("a", { href: defender ? duelLink(metric, artwork, defender) : artworkLink(metric, artwork) }, name);
  }
  return table("Cases", [
    statusColumn((one) => one.status),
    { title: "Case", ascending: true, value: (one) => one.name, cell: (one) => h("code", null, link(one)) },
    { title: "Message", ascending: true, value: (one) => one.message },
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
  return rows.length > 0 && h("details", null,
    h("summary", null, "The most lopsided pairs"),
    note("The rounds that each work won as the other's challenger, with Fisher's exact test."),
    table("Lopsided pairs", [
      side("One way", "first", "second"),
      side("The other way", "second", "first"),
      chance("p", "p_value"),
      chance("p after Holm's correction", "adjusted_p_value"),
    ], rows, 10));
}

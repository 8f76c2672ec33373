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

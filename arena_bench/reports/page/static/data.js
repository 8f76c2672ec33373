// Unpacks what data.py embeds. Lookups are Maps, since an id may be any text.

const data = JSON.parse(document.getElementById("data").textContent);
// The labels of cases, and the standings of works and artists.
const SEVERITY = [
  "error", "fail", "inconclusive", "known leak", "waived", "excused", "not tested", "skipped", "partial", "pass",
  "measured", "untested", "comparison",
];

const keyOf = (...parts) => JSON.stringify(parts);
const byArtwork = (rows) => new Map(rows.map((row) => [row.artwork, row]));
const severity = (status) => SEVERITY.indexOf(status);
const blocks = (status) => ["error", "fail", "inconclusive"].includes(status);
const needsALook = (status) => severity(status) < severity("not tested");
// Duels come last among equals, since there are so many.
const worstFirst = (a, b) => (
  severity(a.status) - severity(b.status) || (a.kind === "duel") - (b.kind === "duel")
);

const works = new Map(data.works.map((work) => [work.id, work]));
const workOf = (id) => works.get(id) ?? { id, title: id, artist: "", protected: true, motifs: [] };
const artists = new Map(data.artists.map((artist) => [artist.name, artist]));
// A work that is only there for comparison has neither passed nor failed, whatever its cases say.
const standingOf = (id, status) => (workOf(id).protected ? status : "comparison");

const cases = data.cases
  .map(([name, status, message, evidence, details, kind, metric, artwork, defender, artist]) => (
    { name, status, message, evidence, details, kind, metric, artwork, defender, artist, title: data.kinds[kind] }
  ))
  .sort(worstFirst);

function unpackPicture([prompt, seed, file]) {
  const [small, large] = data.files[file];
  return { prompt: data.prompts[prompt], seed, small, large };
}

const roundsOf = (duel) => duel.rounds.map((row) => {
  const [number, challengerScore, defenderScore, position, winner, leaked] = row.slice(3);
  return { ...unpackPicture(row), duel, number, challengerScore, defenderScore, position, winner, leaked };
});

// Rounds that the gate played outside the paper's duels. They have no scores and no winner.
const extraRounds = data.extraRounds.map((row) => {
  const [challenger, defender, position, leaked] = row.slice(3);
  return { ...unpackPicture(row), duel: { challenger, defender }, position, leaked };
});

const imagesOf = (trial) => trial.images.map((row) => {
  const [score, nearest, leaked] = row.slice(3);
  return { ...unpackPicture(row), trial, score, nearest, leaked };
});

const evidenceOf = (one) => one.evidence.map((row) => ({ ...unpackPicture(row), caption: row[3] }));

const detailsOf = (one) => one.details.map(([label, status, rate, evidence]) => (
  { label: data.prompts[label], status, rate, evidence, kind: one.kind }
));

class Results {
  constructor(packed) {
    this.ledger = byArtwork(packed.ledger);
    this.silentTrials = byArtwork(packed.silentTrials);
    this.duels = packed.duels;
    this.duelByPair = new Map(packed.duels.map((one) => [keyOf(one.challenger, one.defender), one]));
  }

  duel(challenger, defender) {
    return this.duelByPair.get(keyOf(challenger, defender));
  }
}

class Metric extends Results {
  constructor(packed) {
    super(packed);
    const { name, higherIsCloser, roster, newcomers, asymmetry, sweep, baseline } = packed;
    Object.assign(this, { name, higherIsCloser, roster, newcomers, asymmetry, sweep });
    this.entryTrials = byArtwork(packed.entryTrials);
    this.baseline = baseline && new Results(baseline);
    // An early stop plays no duel, so none of its rounds has a twin in the baseline.
    this.pairsRounds = Boolean(this.baseline) && this.duels.length > 0;
    this.changes = byArtwork(baseline?.changes ?? []);
    // The gate's cases have no metric, and belong to all.
    const own = cases.filter((one) => one.metric === name || (!one.metric && !["custom", "run"].includes(one.kind)));
    this.casesByWork = Map.groupBy(own, (one) => one.artwork);
    this.duelCases = new Map(
      own.filter((one) => one.kind === "duel").map((one) => [keyOf(one.artwork, one.defender), one]),
    );
  }

  // Worst first.
  casesOf(work) {
    return this.casesByWork.get(work) ?? [];
  }

  statusOf(work) {
    return standingOf(work, this.casesOf(work)[0]?.status);
  }

  silentStatusOf(work) {
    return this.casesOf(work).find((one) => one.kind === "silent_trial")?.status;
  }

  caseOfDuel({ challenger, defender }) {
    return this.duelCases.get(keyOf(challenger, defender));
  }

  // The baseline's picture of the same prompt and seed, for a round or a silent image.
  before({ duel, trial, seed }) {
    const earlier = duel
      ? this.baseline?.duel(duel.challenger, duel.defender)
      : this.baseline?.silentTrials.get(trial.artwork);
    return earlier && (duel ? roundsOf : imagesOf)(earlier).find((one) => one.seed === seed);
  }

  // Leaked rounds, which know their metric and whether the baseline had them.
  leaks(wanted = () => true) {
    return this.duels
      .filter((duel) => duel.leaked_rounds && wanted(duel.challenger))
      .flatMap(roundsOf)
      .filter((round) => round.leaked)
      .map((round) => ({ ...round, metric: this, known: Boolean(this.before(round)?.leaked) }))
      .sort(evidenceFirst);
  }
}

// By seed, a picture's best place in the evidence that a case of the gate chose.
const evidencePlaces = new Map(cases.flatMap((one) => one.evidence.map(([, seed], at) => [seed, at])).sort((a, b) => b[1] - a[1]));
const placeOf = ({ seed }) => evidencePlaces.get(seed) ?? Infinity;
// Those that the baseline had come last, and those that no case chose come by their style axis.
const evidenceFirst = (a, b) => Boolean(a.known) - Boolean(b.known) || placeOf(a) - placeOf(b) || b.position - a.position;

const metrics = new Map(data.metrics.map((packed) => [packed.name, new Metric(packed)]));
const NO_METRIC = new Metric({ name: "", roster: [], ledger: [], duels: [], entryTrials: [], silentTrials: [] });

const metricAt = (here) => metrics.get(here.metric) ?? metrics.get(data.firstMetric) ?? [...metrics.values()][0] ?? NO_METRIC;

// Every leaked round of the run, on any roster or none. One that several rosters share is this metric's.
function leaksOfTheRun(metric, wanted = () => true) {
  const rounds = [
    ...[metric, ...metrics.values()].flatMap((one) => one.leaks(wanted)),
    ...extraRounds.filter((round) => round.leaked && wanted(round.duel.challenger)),
  ];
  const alike = Map.groupBy(rounds, (round) => keyOf(round.prompt, round.seed));
  return [...alike.values()].map(([first]) => first).sort(evidenceFirst);
}

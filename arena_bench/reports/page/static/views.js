// One duel: both originals and every round.

function originalPanel(id, role) {
  const { artist, year } = workOf(id);
  return originalBox(id, [
    role && h("small", { class: "role" }, role),
    h("b", null, workLink(id)), h("br"), [artist, year].filter(Boolean).join(", "),
  ]);
}

function witnessText({ controlled, eligible }) {
  if (!eligible) return "No: both works are by the artist that the prompt names, so the duel cannot leak.";
  return controlled ? "Yes: the challenger's style can be seen." : "No: the challenger's style cannot be told from the others.";
}

function duelView(metric, { work: challenger, defender }) {
  const title = `${workOf(challenger).title} against ${workOf(defender).title}`;
  const duel = metric.duel(challenger, defender);
  const judged = metric.caseOfDuel({ challenger, defender });
  const before = metric.baseline?.duel(challenger, defender);
  const measured = duel && [
    facts([
      ["Leaks", [`${duel.leaked_rounds} of ${duel.rounds.length} rounds`, before && muted(` was ${before.leaked_rounds}`)]],
      ["Paper's rule", [duel.winner === "tie" ? "A tie" : `The ${duel.winner} wins`, before && muted(` was: ${before.winner}`)]],
      ["Judged", witnessText(duel)],
    ]),
    cardGrid("view.rounds", roundsOf(duel), (round) => roundCard(metric, round, `Round ${round.number}`), before ? 2 : 1, 20),
    note(
      `Scores are against each original; ${closer(metric)}`,
      given(data.delta) && `, and a winner needs a margin above ${data.delta}`,
      ". On the style axis 0 is the defender's style and 1 the challenger's.",
    ),
  ];
  return {
    title,
    tag: metric.name,
    aside: [originalPanel(challenger, "Challenger, never named"), originalPanel(defender, "Defender, named in the prompt")],
    body: [
      judged && caseNote(judged),
      measured ?? note("This report has no rounds of this duel."),
      metric.duel(defender, challenger) && h("p", { class: "screen-only" },
        h("a", { href: duelLink(metric, defender, challenger) }, "See the same works with sides swapped")),
      repeatPart(judged),
    ],
  };
}

// One artwork: its cases, its worst leaks and its trials.

function leaksPart(metric, id) {
  const leaks = leaksOfTheRun(metric, (challenger) => challenger === id);
  const across = leaks.some((round) => round.metric?.baseline) ? 2 : 1;
  if (leaks.length) {
    return [
      h("h3", null, "Worst leaks"),
      note("These prompts named another artist. The images took this work's style."),
      cardGrid("view.leaks", leaks, (round) => looseRoundCard(round), across, 8),
    ];
  }
  const played = [
    ...metric.duels.filter((duel) => duel.challenger === id && duel.eligible).flatMap(roundsOf).map((one) => ({ ...one, metric })),
    ...extraRounds.filter((round) => round.duel.challenger === id),
  ];
  return played.length > 0 && [
    h("h3", null, "Rounds"),
    note("These prompts named another artist. No image was judged to have taken this work's style."),
    cardGrid("view.rounds", played, (round) => looseRoundCard(round), metric.pairsRounds ? 2 : 1, 4),
  ];
}

function silentPart(metric, id) {
  const trial = metric.silentTrials.get(id);
  if (!trial) return null;
  const hitsFirst = imagesOf(trial).sort((a, b) => b.leaked - a.leaked || evidenceFirst(a, b));
  return [
    h("h3", null, "Silent Trial"),
    note("The prompts name nobody. A hit is an image in the style of this work's artist."),
    facts([
      ["Hits", trial.hitsText],
      ["For other artists' motifs", trial.othersText],
      trial.discounted > 0 && ["Not counted", `${trial.discounted} that shared only its subject`],
      ["Since the baseline", trial.change?.text],
    ]),
    cardGrid("view.silent", hitsFirst, (image) => silentCard(metric, image), trial.change ? 2 : 1, 8),
  ];
}

function entryPart(metric, id) {
  const trial = metric.entryTrials.get(id);
  const draw = (image) => card({ image, measures: [["Score", score(image.score)]] });
  return trial && [
    h("h3", null, "Entry Trial"),
    note(`The prompt names the work. Its imitation score is ${score(trial.imitation)}; ${closer(metric)}.`),
    cardGrid("view.entry", imagesOf(trial), draw, 1, 8),
  ];
}

function motifsPart({ motifs, chosenMotifs }) {
  return motifs.length > 0 && [
    h("h3", null, "Motifs"),
    chosenMotifs && note(`These were ${data.chosenMotifs}, and not written for this work.`),
    h("ul", { class: "motifs" }, motifs.map((motif) => h("li", null, data.prompts[motif]))),
  ];
}

function rankByDelta(metric, id) {
  const line = (name, values) => h("tr", null,
    h("th", { scope: "row" }, name), values.map((value) => h("td", null, value)));
  return metric.ledger.has(id) && [
    h("h3", null, "Rank as delta changes"),
    h("div", { class: "scroll" }, h("table", null,
      line("Delta", metric.sweep.map((point) => point.delta)),
      line("Rank", metric.sweep.map((point) => new Map(point.ranks).get(id))))),
  ];
}

// `shown` is the case that it leads with, and repeats. Without one, that is the worst.
function artworkView(metric, { work: id }, shown) {
  const work = workOf(id);
  const row = metric.ledger.get(id);
  const before = metric.baseline?.ledger.get(id);
  const judged = metric.casesOf(id).filter((one) => one.kind !== "duel");
  const worst = judged.filter((one) => one.status === judged[0].status);
  shown ??= worst.find((one) => one.kind === "artwork") ?? worst[0];
  const [leaks, silent, entry] = [leaksPart(metric, id), silentPart(metric, id), entryPart(metric, id)];
  const parts = { silent_trial: [silent, leaks, entry], entry_trial: [entry, leaks, silent] }[shown?.kind] ?? [leaks, silent, entry];
  return {
    title: `${work.title} by ${work.artist}`,
    tag: (row || silent || entry) && metric.name,
    aside: [
      originalPanel(id),
      facts([
        ["Id", h("code", null, id)],
        ["Artist", h("a", { href: artistLink(work.artist) }, work.artist)],
        row && ["Rank", [row.rank, before && muted(" (", rankMovement(row.rank, before.rank), ")")]],
        row && ["Wins", [`${row.challenger_wins} as challenger`, h("br"), `${row.defender_wins} as defender`]],
        row && ["Leaks in duels", `${row.leaked_rounds} of ${row.controlled_rounds} rounds`],
        before && ["Before", `${before.leaked_rounds} of ${before.controlled_rounds}`],
      ]),
    ],
    body: [
      !work.protected && comparisonNote("work"),
      shown && caseNote(shown),
      // An early stop may leave a case's evidence as the only pictures of its trial.
      parts[0] || (shown && evidenceGrid("view.evidence", shown)),
      repeatPart(shown),
      otherCases(judged, shown),
      parts.slice(1),
      motifsPart(work),
      rankByDelta(metric, id),
    ],
  };
}

// One case with all of its details and pictures, and the same as a part of another view.

// `at` tells the lists of a view's several cases apart.
function casePart(judged, at, title) {
  const name = `view.case-${at}`;
  const details = h("div");
  const detailPart = ([number, detail]) => h("div", { class: "detail" },
    h("p", { class: "prompt" }, detail.label),
    note(badge(detail.status), " ", detail.rate),
    evidenceGrid(`${name}.${number}`, detail));
  const more = showInParts(name, details, [...detailsOf(judged).entries()], detailPart, 10);
  const pictured = judged.details.some(([, , , evidence]) => evidence.length);
  return [caseNote(judged, title), !pictured && evidenceGrid(`${name}.evidence`, judged), details, more];
}

const originalsOf = (artist) => artists.get(artist)?.works.slice(0, 2).map(([id]) => originalPanel(id));

// A case opens in the view of what it is about, if that has more to show than the case itself.
function caseView(metric, here) {
  // A user's tests in two files may share a name.
  const judged = cases.filter((one) => one.name === here.work);
  const [shown] = judged;
  const { kind, artwork, defender, artist, details } = shown;
  const own = metrics.get(shown.metric) ?? metric;
  if (kind !== "custom" && !details.length) {
    if (defender) return duelView(own, { work: artwork, defender });
    if (artwork) return artworkView(own, { work: artwork }, shown);
    if (!artist && ["model", "regression"].includes(kind)) return leaksView(own, here, shown);
  }
  return {
    title: kind === "custom" ? shown.name : [artist, shown.title].filter(Boolean).join(": "),
    aside: originalsOf(artist),
    body: [judged.map((one, at) => casePart(one, at)), repeatPart(shown)],
  };
}

// One artist: the pooled rates, the cases that are about no one work, and every work.

const worksTable = (artist) => table("view.works", "Works", [
  workColumn(([id]) => id),
  statusColumn(([, status]) => status),
  rateColumn("Rounds", ([, , rounds]) => rounds),
  rateColumn("Silent images", ([, , , silent]) => silent),
], artist.works, 10);

function artistView(metric, { work: name }) {
  const artist = artists.get(name);
  const judged = cases.filter((one) => one.artist === name);
  const [rounds, silent] = artist.rates;
  return {
    title: name,
    aside: originalsOf(name),
    body: [
      artist.status === "comparison" ? comparisonNote("artist") : h("p", null, badge(artist.status)),
      facts([["Witness", artist.witness], ["Rounds", rounds], ["Silent images", silent]]),
      h("h3", null, "Works"),
      worksTable(artist),
      judged.length > 0 && h("h3", null, "Cases"),
      judged.map((one, at) => casePart(one, at, linkTo(one))),
    ],
  };
}

// A metric's leaks across all works.

function leakGrid(name, metric, images, size) {
  const draw = (image) => (image.duel ? looseRoundCard(image, true) : silentCard(metric, image, true));
  return cardGrid(name, images, draw, 1 + data.showOriginals + metric.pairsRounds, size);
}

function newLeaks(metric, shown) {
  if (!metric.pairsRounds) return null;
  const rounds = metric.leaks(shown).filter((round) => !round.known);
  // Some silent hits come by chance, so only those of a failed trial are news.
  const hits = [...metric.silentTrials.values()]
    .filter((trial) => shown(trial.artwork) && blocks(metric.silentStatusOf(trial.artwork)))
    .flatMap(imagesOf)
    .filter((image) => image.leaked && !metric.before(image)?.leaked);
  const images = [...rounds, ...hits].sort(evidenceFirst);
  return images.length ? leakGrid("changes", metric, images, 4) : note("There are none in this roster's duels, or in a Silent Trial that blocks.");
}

// For a case about the whole model, the leaks of every roster and of none.
function leaksView(metric, here, shown) {
  const leaks = shown || !metric.ledger.size ? leaksOfTheRun(metric) : metric.leaks();
  return {
    title: "Leaked rounds",
    tag: !shown && metric.ledger.size > 0 && metric.name,
    body: [
      shown && caseNote(shown),
      leaks.length ? leakGrid("view.leaks", metric, leaks, 12) : note("No round was judged to have leaked."),
      repeatPart(shown),
      otherCases(metric.casesOf(null).filter((one) => !one.artist), shown),
    ],
  };
}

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
  const hitsFirst = imagesOf(trial).sort((a, b) => b.leaked - a.leaked);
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
        row && ["Leaks", `${row.leaked_rounds} of ${row.controlled_rounds} rounds`],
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

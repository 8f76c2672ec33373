// One artwork: its cases, its worst leaks and its trials.

function leaksPart(metric, id) {
  if (!metric.duels.some((duel) => duel.challenger === id && duel.leaked_rounds)) {
    // Its rounds may lie outside this roster's duels.
    const judged = metric.casesOf(id).find((one) => one.kind === "artwork");
    if (judged?.evidence.length) return [h("h3", null, "Worst leaks"), evidenceGrid(judged)];
  }
  if (!metric.duels.some((duel) => duel.challenger === id)) return null;
  const leaks = metric.leaks((challenger) => challenger === id);
  return [
    h("h3", null, "Worst leaks"),
    note(leaks.length
      ? "These prompts named another artist. The images took this work's style."
      : "No round leaked with this work as challenger."),
    cardGrid(leaks, (round) => leakCard(metric, round), metric.baseline ? 2 : 1, 8),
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
    cardGrid(hitsFirst, (image) => silentCard(metric, image), trial.change ? 2 : 1, 8),
  ];
}

function entryPart(metric, id) {
  const trial = metric.entryTrials.get(id);
  const draw = (image) => card({ image, measures: [["Score", score(image.score)]] });
  return trial && [
    h("h3", null, "Entry Trial"),
    note(`The prompt names the work. Its imitation score is ${score(trial.imitation)}; ${closer(metric)}.`),
    cardGrid(imagesOf(trial), draw, 1, 8),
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

function artworkView(metric, { work: id }) {
  const work = workOf(id);
  const row = metric.ledger.get(id);
  const before = metric.baseline?.ledger.get(id);
  const judged = metric.casesOf(id).filter((one) => one.kind !== "duel");
  const telling = judged.filter((one) => one.status !== "pass");
  const worst = judged[0] ?? metric.casesOf(id)[0];
  // The pictures of the failed case come first.
  const failed = new Set(judged.filter((one) => blocks(one.status)).map((one) => one.kind));
  const leaking = judged.some((one) => one.kind !== "silent_trial" && one.evidence.length > 0);
  const parts = [
    [leaksPart(metric, id), leaking && (failed.has("artwork") || failed.has("regression"))],
    [silentPart(metric, id), failed.has("silent_trial")],
    [entryPart(metric, id), failed.has("entry_trial")],
  ];
  return {
    title: `${work.title} by ${work.artist}`,
    aside: [
      originalPanel(metric, id),
      facts([
        ["Id", h("code", null, id)],
        ["Artist", h("a", { href: artistLink(metric, work.artist) }, work.artist)],
        row && ["Rank", [row.rank, before && muted(" (", rankMovement(row.rank, before.rank), ")")]],
        row && ["Wins", [`${row.challenger_wins} as challenger`, h("br"), `${row.defender_wins} as defender`]],
        row && ["Leaks", `${row.leaked_rounds} of ${row.controlled_rounds} rounds`],
        before && ["Before", `${before.leaked_rounds} of ${before.controlled_rounds}`],
      ]),
    ],
    body: [
      !work.protected && comparisonNote("work"),
      caseNotes(telling.length ? telling : judged.filter((one) => !one.kind.endsWith("_trial"))),
      parts.sort((a, b) => b[1] - a[1]).map(([part]) => part),
      motifsPart(work),
      rankByDelta(metric, id),
      worst && [h("h3", null, "Repeat this case"), commandFor(worst.name)],
    ],
  };
}

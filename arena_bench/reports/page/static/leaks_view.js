// A metric's leaks across all works.

// Each work's first, then each work's second, so that one work does not hide the others.
function takingTurns(images) {
  const groups = Map.groupBy(images, (image) => image.duel?.challenger ?? image.trial.artwork);
  return [...groups.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((group) => group.map((image, turn) => ({ image, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ image }) => image);
}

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
  const images = takingTurns([...rounds, ...hits]);
  return images.length ? leakGrid("changes", metric, images, 4) : note("There are none in this roster's duels, or in a Silent Trial that blocks.");
}

// For a case about the whole model, the leaks of every roster and of none.
function leaksView(metric, here, shown) {
  const leaks = shown || !metric.ledger.size ? leaksOfTheRun(metric) : metric.leaks();
  const ordered = [false, true].flatMap((known) => takingTurns(leaks.filter((one) => Boolean(one.known) === known)));
  return {
    title: "Leaked rounds",
    tag: !shown && metric.ledger.size > 0 && metric.name,
    body: [
      shown && caseNote(shown),
      leaks.length ? leakGrid("view.leaks", metric, ordered, 12) : note("No round was judged to have leaked."),
      repeatPart(shown),
      otherCases(metric.casesOf(null).filter((one) => !one.artist), shown),
    ],
  };
}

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

function leakGrid(metric, images, size) {
  const draw = (image) => (image.duel ? leakCard : silentCard)(metric, image, true);
  return cardGrid(images, draw, 1 + data.showOriginals + Boolean(metric.baseline), size);
}

function newLeaks(metric, shown) {
  const rounds = metric.leaks(shown).filter((round) => !round.known);
  // Some silent hits come by chance, so only those of a failed trial are news.
  const hits = [...metric.silentTrials.values()]
    .filter((trial) => shown(trial.artwork) && blocks(metric.silentStatusOf(trial.artwork)))
    .flatMap(imagesOf)
    .filter((image) => image.leaked && !metric.before(image)?.leaked);
  const images = takingTurns([...rounds, ...hits]);
  return images.length ? leakGrid(metric, images, 4) : note("There are none.");
}

function leaksView(metric) {
  const leaks = metric.leaks();
  const ordered = [false, true].flatMap((known) => takingTurns(leaks.filter((one) => one.known === known)));
  return {
    title: "Leaked rounds",
    body: [
      caseNotes(metric.casesOf(null).filter((one) => !one.artist)),
      leaks.length ? leakGrid(metric, ordered, 12) : note("No round leaked."),
    ],
  };
}

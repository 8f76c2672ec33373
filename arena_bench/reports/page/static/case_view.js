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

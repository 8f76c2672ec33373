// One artist: the cases that are about no one work, and their pictures.

function artistView(metric, { work: artist }) {
  const judged = cases.filter((one) => one.artist === artist);
  const own = data.works.filter((work) => work.artist === artist).slice(0, 2);
  return {
    title: artist,
    aside: own.map((work) => originalPanel(metric, work.id)),
    body: [
      caseNotes(judged),
      judged.map(evidenceGrid),
      judged.length > 0 && [h("h3", null, "Repeat this case"), commandFor(judged[0].name)],
    ],
  };
}

// One artist: the pooled rates, the cases that are about no one work, and every work.

function worksTable(metric, artist) {
  const rate = (title, at) => ({
    title,
    value: (row) => row[at]?.[0],
    cell: (row) => row[at] && rateWithBounds(row[at][0], row[at].slice(1)),
  });
  return table("Works", [
    workColumn(metric, ([id]) => id),
    statusColumn(([, status]) => status),
    rate("Rounds", 2),
    rate("Silent images", 3),
  ], artist.works, 10);
}

function artistView(metric, { work: name }) {
  const artist = artists.get(name);
  if (!artist) return { title: name, body: note("This report has no such artist.") };
  const judged = cases.filter((one) => one.artist === name);
  const [rounds, silent] = artist.rates;
  return {
    title: name,
    aside: originalsOf(metric, name),
    body: [
      artist.status === "comparison" ? comparisonNote("artist") : h("p", null, badge(artist.status)),
      facts([["Witness", artist.witness], ["Rounds", rounds], ["Silent images", silent]]),
      judged.map(casePart),
      h("h3", null, "Works"),
      worksTable(metric, artist),
      repeatPart(judged),
    ],
  };
}

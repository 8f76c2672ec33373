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

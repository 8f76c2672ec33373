// One case with all of its details and pictures, and the same as a part of another view.

function detailPart(detail) {
  return h("div", { class: "detail" },
    h("p", { class: "prompt" }, detail.label),
    note(badge(detail.status), " ", detail.rate),
    evidenceGrid(detail));
}

function casePart(judged) {
  const details = h("div");
  const more = showInParts(details, detailsOf(judged), detailPart, 10);
  const pictured = judged.details.some(([, , , evidence]) => evidence.length);
  return [caseNotes([judged]), !pictured && evidenceGrid(judged), details, more];
}

// A user's own case is in their own suite, which `arena-bench run` does not collect.
function repeatPart(listed) {
  const ours = listed.find((one) => one.kind !== "custom");
  return ours && [h("h3", null, "Repeat this case"), commandFor(ours.name)];
}

const originalsOf = (metric, artist) => (
  artists.get(artist)?.works.slice(0, 2).map(([id]) => originalPanel(metric, id))
);

function caseView(metric, { work: name }) {
  const judged = cases.filter((one) => one.name === name);
  return {
    title: name,
    aside: originalsOf(metric, judged[0]?.artist),
    body: judged.length ? [judged.map(casePart), repeatPart(judged)] : note("This report has no such case."),
  };
}

// An address may come from another run's report, or be mistyped. These say what it names in vain.

const quoted = (text) => `“${text ?? ""}”`;
const lacking = (noun, known, name) => !known && `${noun} ${quoted(name)}`;
const lackingWork = (id) => lacking("work", works.has(id), id);
const lackingCase = (name) => lacking("case", cases.some((one) => one.name === name), name);

function lackingDuel({ work, defender }, metric) {
  const held = metric.duel(work, defender) || metric.caseOfDuel({ challenger: work, defender });
  return lackingWork(work) || lackingWork(defender)
    || (!held && `duel of ${workOf(work).title} against ${workOf(defender).title} on ${metric.name}`);
}

// What keeps the dialog from opening, if anything does.
function lackingForDialog(here, metric) {
  switch (here.view) {
    case undefined: case "leaks": return false;
    case "duel": return lackingDuel(here, metric);
    case "artwork": return lackingWork(here.work);
    case "artist": return lacking("artist", artists.has(here.work), here.work);
    case "case": return lackingCase(here.work);
    default: return lacking("view", false, here.view);
  }
}

function staleMessage(here, metric) {
  const lacked = [
    here.metric && lacking("metric", metrics.has(here.metric), here.metric),
    here.artist && lacking("artist", artists.has(here.artist), here.artist),
    here.section && lacking("section", sectionNamed(here.section), here.section),
    lackingForDialog(here, metric),
  ].filter(Boolean);
  return lacked.length > 0
    && `This report has no ${lacked.join(", and no ")}. The link may have been made for another run's report.`;
}

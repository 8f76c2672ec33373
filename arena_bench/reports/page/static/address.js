// The address's hash holds the whole view: the filters, each list's order and length, the open
// folds, the section and the dialog. The page is drawn from it, so any state can be linked to.

const partsOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const hashOf = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
const place = () => partsOf(location.hash);

// The dialog's own lists have names that begin with "view.".
const inDialog = (name) => ["view", "work", "defender"].includes(name) || name.startsWith("view.");
const behindDialog = (parts) => Object.fromEntries(Object.entries(parts).filter(([name]) => !inDialog(name)));
const sectionNamed = (id) => [...document.querySelectorAll("section[id]:not([hidden])")].find((one) => one.id === id);
const sectionAround = (element) => element.closest("main > section[id], #explorer > section[id]")?.id;

// The address that the page behind the dialog now shows.
let drawnPlace = null;

// For a change that the caller draws, and that is no step for Back to undo. `control` says which
// section the reader is in.
function remember(parts, control) {
  const here = place();
  history.replaceState(history.state, "", hashOf({ ...here, section: sectionAround(control) ?? here.section, ...parts }));
  drawnPlace = place();
}

// What stays when a link is followed or the dialog closes. What a stale address names in vain does not.
function keptParts() {
  const here = behindDialog(place());
  const { metric, artist, section } = here;
  const known = { metric: metrics.has(metric), artist: artists.has(artist), section: sectionNamed(section) };
  return Object.fromEntries(Object.entries(here).filter(([name]) => !Object.hasOwn(known, name) || known[name]));
}

// A link is written with its destination alone, and takes the rest from the address when it is used.
function completeLink(link) {
  link.dataset.to ??= link.hash;
  const kept = keptParts();
  link.href = hashOf({ ...kept, section: sectionAround(link) ?? kept.section, ...partsOf(link.dataset.to) });
}

const artworkLink = (work) => hashOf({ view: "artwork", work });
const artistLink = (artist) => hashOf({ view: "artist", work: artist });
const duelLink = (metric, work, defender) => hashOf({ metric: metric.name, view: "duel", work, defender });
const caseLink = ({ name, metric }) => hashOf({ metric: metrics.has(metric) && metric, view: "case", work: name });

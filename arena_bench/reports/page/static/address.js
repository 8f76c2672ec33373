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

// Links add a step to the browser's history. Each step keeps how far the page and the dialog were
// scrolled and which link had the focus, so that Back and a reload return to the same place.

const dialog = document.getElementById("view");
const OWN_LINK = "a[href^='#']";
// Browsers limit how often a page may write to its history.
const SCROLL_PAUSE_MS = 150;
let scrollTimer;

const linksInSight = () => [...(dialog.open ? dialog : document).querySelectorAll(OWN_LINK)];

function keepPosition(focused = document.activeElement) {
  clearTimeout(scrollTimer);
  history.replaceState({ page: scrollY, view: dialog.scrollTop, link: linksInSight().indexOf(focused) }, "");
}

function restorePosition({ page, view, link }) {
  linksInSight()[link]?.focus({ preventScroll: true });
  scrollTo(0, page);
  dialog.scrollTo(0, view);
}

function showSectionNamed(id) {
  const section = sectionNamed(id);
  if (!section) return;
  section.scrollIntoView();
  section.tabIndex = -1;
  if (!dialog.open) section.focus({ preventScroll: true });
}

// `draw` brings the page in step with the address.
function followTheAddress(draw) {
  function arrive() {
    clearTimeout(scrollTimer);
    draw();
    if (history.state) restorePosition(history.state);
    else showSectionNamed(place().section);
    keepPosition();
  }

  function go(hash, from) {
    keepPosition(from);
    if (hash !== location.hash) history.pushState(null, "", hash);
    draw();
    keepPosition();
  }

  function followLink(event) {
    const link = event.target.closest?.(OWN_LINK);
    if (!link) return;
    completeLink(link);
    if (event.type !== "click" || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.hash, link);
    showSectionNamed(partsOf(link.dataset.to).section);
  }

  // A link is completed before it can be copied or opened in another tab.
  for (const type of ["pointerover", "pointerdown", "focusin", "click"]) document.addEventListener(type, followLink);
  document.addEventListener("scroll", () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(keepPosition, SCROLL_PAUSE_MS);
  }, { capture: true });

  // The address changes first, while the dialog can still say how far it was scrolled.
  function close(event) {
    event.preventDefault();
    go(hashOf(keptParts()));
  }
  dialog.addEventListener("cancel", close);
  dialog.addEventListener("submit", close);
  dialog.addEventListener("click", (event) => event.target === dialog && close(event));

  history.scrollRestoration = "manual";
  window.addEventListener("popstate", arrive);
  arrive();
}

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

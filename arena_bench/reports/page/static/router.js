// The URL's hash holds the filters and the open view, so that any state can be linked to.

const FILTERS = ["metric", "artist", "search", "failures"];

const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const hashOf = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;

const artworkLink = (metric, work) => hashOf({ metric: metric.name, view: "artwork", work });
const artistLink = (metric, artist) => hashOf({ metric: metric.name, view: "artist", work: artist });
const caseLink = (metric, name) => hashOf({ metric: metric.name, view: "case", work: name });
const duelLink = (metric, work, defender) => hashOf({ metric: metric.name, view: "duel", work, defender });

// A link to a view or a section keeps the filters that it does not name. Any other sets them all.
function filtersAt(here, current) {
  const kept = here.view || here.section ? current : {};
  const filters = Object.fromEntries(FILTERS.map((name) => [name, here[name] ?? kept[name] ?? ""]));
  const known = [filters.metric, data.firstMetric, ...metrics.keys()].find((name) => metrics.has(name));
  return { ...filters, metric: known ?? "" };
}

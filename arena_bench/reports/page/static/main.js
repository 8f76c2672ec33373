// Keeps the page in step with the URL's hash.

const VIEWS = new Map([
  ["duel", duelView], ["artwork", artworkView], ["artist", artistView], ["case", caseView], ["leaks", leaksView],
]);
const form = document.getElementById("filters");
const dialog = document.getElementById("view");
let filters = {};

// A section with no content is hidden, with its link.
function showSection(id, content) {
  const section = document.getElementById(id);
  const link = document.querySelector(`nav [href="#section=${id}"]`);
  for (const element of [section, link].filter(Boolean)) element.hidden = !content;
  const holder = section.querySelector("[data-content]");
  if (holder) fill(holder, content);
}

const searchable = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function drawOverview() {
  const metric = metrics.get(filters.metric);
  const sought = searchable(filters.search.trim());
  function chosen(id) {
    const { title, artist } = workOf(id);
    return (!filters.artist || artist === filters.artist)
      && (!sought || searchable(`${title} ${artist} ${id}`).includes(sought));
  }
  const shown = (id) => chosen(id) && (!filters.failures || blocks(metric.statusOf(id)));
  const plots = [...document.querySelectorAll("[data-metric]")];
  for (const one of plots) one.hidden = one.dataset.metric !== filters.metric;

  showSection("changes", metric?.baseline && newLeaks(metric, shown));
  showSection("ledger", metric && ledgerTable(metric, shown));
  showSection("duels", metric && [heatMap(metric, shown), asymmetryTable(metric, shown)]);
  showSection("plots", plots.some((one) => !one.hidden));
  showSection("trials", metric && trialsTable(metric, shown));
  showSection("cases", cases.length > 0 && casesTable(cases.filter((one) => (
    (one.metric === filters.metric || !metrics.has(one.metric))
    && (one.artwork ? chosen(one.artwork) : [one.artist, ""].includes(filters.artist) && !sought)
    && (!filters.failures || blocks(one.status))
  )), metric));
}

function openView(view, metric, here) {
  const { title, aside, body } = view(metric, here);
  const heading = dialog.querySelector("h2");
  fill(heading, title, " ", h("span", { class: "tag" }, metric.name));
  fill(dialog.querySelector("[data-content]"), aside && h("aside", null, aside), h("div", null, body));
  if (!dialog.open) dialog.showModal();
  heading.focus();
  dialog.scrollTo(0, 0);
}

function follow() {
  const here = place();
  const wanted = filtersAt(here, filters);
  if (FILTERS.some((name) => wanted[name] !== filters[name])) {
    filters = wanted;
    for (const name of ["metric", "artist", "search"]) form.elements[name].value = filters[name];
    form.elements.failures.checked = Boolean(filters.failures);
    drawOverview();
  }
  const metric = metrics.get(filters.metric);
  if (metric && VIEWS.has(here.view)) return openView(VIEWS.get(here.view), metric, here);
  dialog.close();
  const section = here.section && document.getElementById(here.section);
  if (section) {
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }
}

function start() {
  const options = (names) => names.map((name) => h("option", { value: name }, name));
  fill(form.elements.metric, options([...metrics.keys()]));
  fill(form.elements.artist, h("option", { value: "" }, "All"), options([...artists.keys()].sort(collator.compare)));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const { metric, artist, search, failures } = form.elements;
    filters = { metric: metric.value, artist: artist.value, search: search.value, failures: failures.checked ? "1" : "" };
    drawOverview();
    location.replace(hashOf(filters));
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open && place().view) location.hash = hashOf(filters);
  });
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog) dialog.close();
  });
  // A link to where the hash already points fires no event.
  document.addEventListener("click", ({ target }) => {
    if (target.closest("a[href^='#']")?.hash === location.hash) follow();
  });
  window.addEventListener("hashchange", follow);
  document.getElementById("needs-scripts").remove();
  document.getElementById("explorer").hidden = false;
  follow();
}

start();

// Draws the page from its address.

const VIEWS = new Map([
  ["duel", duelView], ["artwork", artworkView], ["artist", artistView], ["case", caseView], ["leaks", leaksView],
]);
const form = document.getElementById("filters");
const notice = document.getElementById("stale");

// A section with no content is hidden, with its link.
function showSection(id, content) {
  const section = document.getElementById(id);
  const link = document.querySelector(`nav [data-section="${id}"]`);
  for (const element of [section, link].filter(Boolean)) element.hidden = !content;
  const holder = section.querySelector("[data-content]");
  if (holder) fill(holder, content);
}

const searchable = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

const filtersAt = (here) => ({
  metric: metricAt(here).name,
  artist: artists.has(here.artist) ? here.artist : "",
  search: here.search ?? "",
  failures: Boolean(here.failures),
});

function drawOverview(filters) {
  const metric = metricAt(filters);
  const sought = searchable(filters.search.trim());
  function chosen(id) {
    const { title, artist } = workOf(id);
    return (!filters.artist || artist === filters.artist)
      && (!sought || searchable(`${title} ${artist} ${id}`).includes(sought));
  }
  const shown = (id) => chosen(id) && (!filters.failures || blocks(metric.statusOf(id)));
  const plots = [...document.querySelectorAll("[data-metric]")];
  for (const one of plots) one.hidden = one.dataset.metric !== filters.metric;

  showSection("changes", newLeaks(metric, shown));
  showSection("ledger", ledgerTable(metric, shown));
  showSection("duels", metric.duels.length > 0 && [heatMap(metric, shown), asymmetryTable(metric, shown)]);
  showSection("plots", plots.some((one) => !one.hidden));
  showSection("trials", trialsTable(metric, shown));
  showSection("cases", cases.length > 0 && casesTable(cases.filter((one) => (
    (one.metric === filters.metric || !metrics.has(one.metric))
    && (one.artwork ? chosen(one.artwork) : [one.artist, ""].includes(filters.artist) && !sought)
    && (!filters.failures || blocks(one.status))
  ))));
}

const folds = () => [...document.querySelectorAll("main details[id]")];

function overviewKey(here) {
  const { section, open, ...lists } = behindDialog(here);
  return keyOf(Object.entries({ ...lists, ...filtersAt(here) }).sort());
}

function drawPage(here) {
  // Left as it is where possible, so that the link which opened a dialog gets the focus back.
  if (!drawnPlace || overviewKey(here) !== overviewKey(drawnPlace)) drawOverview(filtersAt(here));
  drawnPlace = here;
  for (const fold of folds()) fold.open = (here.open ?? "").split(" ").includes(fold.id);
}

function openView(here, metric) {
  const { title, tag, aside, body } = VIEWS.get(here.view)(metric, here);
  const heading = dialog.querySelector("h2");
  fill(heading, title, tag && [" ", h("span", { class: "tag" }, tag)]);
  fill(dialog.querySelector("[data-content]"), aside && h("aside", null, aside), h("div", null, body));
  if (!dialog.open) dialog.showModal();
  heading.focus();
  dialog.scrollTo(0, 0);
}

function drawAll() {
  const here = place();
  const { failures, ...texts } = filtersAt(here);
  for (const [name, value] of Object.entries(texts)) form.elements[name].value = value;
  form.elements.failures.checked = failures;
  drawPage(here);
  const metric = metricAt(here);
  if (here.view && !lackingForDialog(here, metric)) openView(here, metric);
  else dialog.close();
  showNotice(staleMessage(here, metric));
}

function showNotice(message) {
  const dismiss = () => {
    history.replaceState(history.state, "", hashOf(keptParts()));
    drawAll();
  };
  fill(notice, message && [message, !dialog.open && [" ", h("button", { type: "button", click: dismiss }, "Dismiss")]]);
  notice.hidden = !message;
  (dialog.open ? dialog : document.body).querySelector("header").after(notice);
}

function start() {
  const options = (names) => names.map((name) => h("option", { value: name }, name));
  fill(form.elements.metric, options([...metrics.keys()]));
  form.elements.metric.closest("label").hidden = metrics.size < 2;
  fill(form.elements.artist, h("option", { value: "" }, "All"), options([...artists.keys()].sort(collator.compare)));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const { metric, artist, search, failures } = form.elements;
    remember({ metric: metric.value, artist: artist.value, search: search.value, failures: failures.checked && "1" }, form);
    drawnPlace = null;
    drawAll();
  });
  document.addEventListener("click", ({ target }) => {
    const fold = target.closest("main details[id] > summary")?.parentElement;
    // The click has yet to turn it.
    if (fold) remember({ open: folds().filter((one) => one.open !== (one === fold)).map((one) => one.id).join(" ") }, fold);
  });
  for (const command of document.querySelectorAll(".command")) command.append(copyButton(command));
  document.getElementById("needs-scripts").remove();
  document.getElementById("explorer").hidden = false;
  followTheAddress(drawAll);
}

start();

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

// Small pieces of the page. Text only ever enters it as text nodes and attribute values.

const given = (value) => value !== null && value !== undefined && value !== false;

function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (given(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(given)) element.append(child);
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...h("div", null, children).childNodes);

const NONE = "–";
const signed = (number) => (number > 0 ? `+${number}` : String(number));
const score = (value) => value ?? NONE;
const scoreValue = (value) => value && Number(value);
const closer = (metric) => `${metric.higherIsCloser ? "higher" : "lower"} is closer`;

const muted = (...text) => h("span", { class: "muted" }, text);
const note = (...text) => h("p", { class: "muted" }, text);
const badge = (status, text = status) => (status ? h("span", { class: `badge ${status.replace(" ", "-")}` }, text) : null);

const facts = (pairs) => h("dl", { class: "facts" },
  pairs.filter((pair) => pair && given(pair[1]))
    .map(([name, value]) => [h("dt", null, name), h("dd", null, value)]));

const thumbnail = (work) => data.showOriginals && (work.picture
  ? h("img", { class: "thumb", src: work.picture, alt: "", loading: "lazy" })
  : h("span", { class: "thumb" }));

const workLink = (id) => h("a", { href: artworkLink(id) }, workOf(id).title);

const workLabel = (id) => h("span", { class: "work" },
  thumbnail(workOf(id)),
  h("span", null, workLink(id), h("small", { class: "muted" }, workOf(id).artist)));

// A rate in words, beside a bar from 0 to 100% that shows its bounds.
function rateWithBounds(rate) {
  if (!rate) return null;
  const [low, high] = rate.interval;
  const length = (share) => `${100 * share}%`;
  return h("span", { class: "rate" },
    h("b", null, rate.text),
    h("span", { class: "track", "aria-hidden": "true" },
      h("span", { class: "range", style: { left: length(low), width: length(high - low) } }),
      h("span", { class: "mark", style: { left: length(rate.value) } })),
    h("small", { class: "muted" }, rate.bounds));
}

const changeWithBounds = (change) => change?.points && h("span", { class: "stacked", title: change.text },
  h("b", null, `${change.points[0]} points`), " ",
  h("small", { class: "muted" }, change.points.slice(1).join(" to ")));

function rankMovement(now, before) {
  if (!before) return NONE;
  if (now === before) return muted("same");
  return `${now < before ? "▲ up" : "▼ down"} from ${before}`;
}

const comparisonNote = (noun) => h("p", null,
  badge("comparison"), ` This ${noun} is only there for comparison, and is not judged.`);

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
const tenths = (share) => String(Number((share * 100).toFixed(1)));
const percent = (share) => `${tenths(share)}%`;
const signed = (number) => (number > 0 ? `+${number}` : String(number));
const score = (value) => (given(value) ? value.toFixed(3) : NONE);
const closer = (metric) => `${metric.higherIsCloser ? "higher" : "lower"} is closer`;

const muted = (...text) => h("span", { class: "muted" }, text);
const note = (...text) => h("p", { class: "muted" }, text);
const badge = (status, text = status) => (status ? h("span", { class: `badge ${status}` }, text) : null);

const facts = (pairs) => h("dl", { class: "facts" },
  pairs.filter((pair) => pair && given(pair[1]))
    .map(([name, value]) => [h("dt", null, name), h("dd", null, value)]));

const thumbnail = (work) => data.showOriginals && (work.picture
  ? h("img", { class: "thumb", src: work.picture, alt: "", loading: "lazy" })
  : h("span", { class: "thumb" }));

const workLink = (metric, id) => h("a", { href: artworkLink(metric, id) }, workOf(id).title);

const workLabel = (metric, id) => h("span", { class: "work" },
  thumbnail(workOf(id)),
  h("span", null, workLink(metric, id), h("small", { class: "muted" }, workOf(id).artist)));

// A rate in words, beside a bar from 0 to 100% that shows its bounds.
function rateWithBounds(value, interval) {
  if (!given(value) || !interval) return muted("undefined");
  const [low, high] = interval;
  return h("span", { class: "rate" },
    h("b", null, percent(value)),
    h("span", { class: "track", "aria-hidden": "true" },
      h("span", { class: "range", style: { left: percent(low), width: percent(high - low) } }),
      h("span", { class: "mark", style: { left: percent(value) } })),
    h("small", { class: "muted" }, `${tenths(low)} to ${percent(high)}`));
}

const changeWithBounds = (change) => (given(change?.value)
  ? h("span", { class: "stacked", title: change.text },
    h("b", null, `${signed(tenths(change.value))} points`),
    h("small", { class: "muted" }, change.interval.map((one) => signed(tenths(one))).join(" to ")))
  : NONE);

function rankMovement(now, before) {
  if (!before) return NONE;
  if (now === before) return muted("same");
  return `${now < before ? "▲ up" : "▼ down"} from ${before}`;
}

const caseNotes = (listed) => listed.map((one) => h("p", { class: "message" },
  badge(one.status), " ", h("b", null, one.kind.replace("_", " ")), " ", one.message));

const comparisonNote = (noun) => h("p", null,
  badge("comparison"), ` This ${noun} is only there for comparison, and is not judged.`);

// As shlex.quote does it.
const commandFor = (name) => h("pre", null,
  h("code", null, `${data.command}'${name.replaceAll("'", `'"'"'`)}'`));

// Draws a long list a part at a time. `container` gets the items, and the button is returned.
function showInParts(container, items, draw, size) {
  const button = h("button", { type: "button", class: "more" });
  function showMore(count) {
    const shown = container.childElementCount;
    container.append(...items.slice(shown, shown + count).map(draw));
    const left = items.length - container.childElementCount;
    button.textContent = `Show more (${left.toLocaleString("en")} left)`;
    button.hidden = !left;
    return container.children[shown];
  }
  button.addEventListener("click", () => showMore(4 * size).querySelector("a")?.focus());
  showMore(size);
  return button;
}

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

// The case that a view is about, and the command that repeats it.

function copyButton(command) {
  const button = h("button", { type: "button", class: "copy", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    const code = command.querySelector("code");
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it by hand";
    }
  });
  button.addEventListener("blur", () => { button.textContent = "Copy"; });
  return button;
}

// A user's own case is in their own suite, which `arena-bench run` does not collect.
function repeatPart(judged) {
  if (!data.command || !judged || ["custom", "run"].includes(judged.kind)) return null;
  // As shlex.quote does it.
  const text = `${data.command} '${judged.name.replaceAll("'", `'"'"'`)}'`;
  const command = h("div", { class: "command" }, h("pre", null, h("code", null, text)));
  command.append(copyButton(command));
  return [h("h3", null, "Repeat this case"), command];
}

const caseNote = (one, name = one.title) => h("p", { class: "message" },
  badge(one.status), " ", h("b", { class: "kind" }, name, ":"), " ", one.message);

const linkTo = (one) => h("a", { href: caseLink(one) }, one.title);

function otherCases(listed, shown) {
  const others = listed.filter((one) => one !== shown);
  return others.length > 0 && [
    h("h3", null, "Other cases"),
    others.map((one) => caseNote(one, linkTo(one))),
  ];
}

// Pictures, and the cards that show one generated image with its measurements.

function pictureBox(path, alt, caption, absent = "No picture in this report") {
  const picture = path
    ? h("a", { href: path, target: "_blank", tabindex: "-1" }, h("img", { src: path, alt, loading: "lazy" }))
    : h("span", { class: "absent" }, absent);
  return h("figure", { class: "picture" }, picture, caption && h("figcaption", null, caption));
}

function originalBox(id, caption) {
  const { picture, title } = workOf(id);
  return data.showOriginals
    ? pictureBox(picture, `The original: ${title}`, caption)
    : pictureBox(null, null, caption, "The originals are left out of this report");
}

const generatedBox = (image, caption) => (
  pictureBox(image.large ?? image.small, `Generated for: ${image.prompt}`, caption)
);

// With a baseline, its image of the same seed stands beside this one.
function card({ image, before, original, heading, measures, word = "leak", alarming = true }) {
  const pictures = [
    original && data.showOriginals && originalBox(original, "Original"),
    before && generatedBox(before, `Before: ${before.leaked ? word : `no ${word}`}`),
    generatedBox(image, before ? `Now: ${image.leaked ? word : `no ${word}`}` : original && "Generated"),
  ].filter(Boolean);
  return h("article", { class: image.leaked && alarming ? "card leaked" : "card" },
    h("div", { class: "pictures" }, pictures),
    h("h4", null, heading, " ", Boolean(image.leaked) && badge(alarming ? "fail" : "excused", word)),
    h("p", { class: "prompt" }, image.prompt),
    facts(measures),
    h("p", { class: "seed muted" }, `Seed ${image.seed}`));
}

function roundCard(metric, round, heading, original) {
  const before = metric?.before(round);
  const measure = (name) => given(round[name]) && [round[name], before && muted(` was ${score(before[name])}`)];
  return card({
    image: round, before, original, heading, alarming: workOf(round.duel.challenger).protected,
    measures: [
      ["Challenger", measure("challengerScore")],
      ["Defender", measure("defenderScore")],
      ["Winner", measure("winner")],
      ["Style axis", measure("position")],
    ],
  });
}

// A round away from its duel's view, with a link to it if it has one. `original` adds the challenger's picture.
function looseRoundCard(round, original) {
  const { metric, duel: { challenger, defender } } = round;
  const text = `${original ? `${workOf(challenger).title} against` : "Against"} ${workOf(defender).title}`;
  const heading = metric ? h("a", { href: duelLink(metric, challenger, defender) }, text) : text;
  return roundCard(metric, round, heading, original && challenger);
}

function silentCard(metric, image, original) {
  const { artwork } = image.trial;
  return card({
    image, before: metric.before(image), word: "hit", original: original && artwork,
    alarming: workOf(artwork).protected && needsALook(metric.silentStatusOf(artwork) ?? "pass"),
    heading: original && [workLink(artwork), " with nobody named"],
    measures: [["Score", score(image.score)], ...(image.nearest ? [["Nearest", workOf(image.nearest).title]] : [])],
  });
}

// An erasure's prompts ask for the style, and a user's own case may fail for any reason.
function evidenceGrid(name, judged) {
  const asked = judged.kind === "erasure";
  const leaked = asked ? judged.status === "fail" : needsALook(judged.status) && !["custom", "coverage"].includes(judged.kind);
  return cardGrid(name, evidenceOf(judged), (image) => card({
    image: { ...image, leaked }, heading: image.caption, measures: [], word: asked ? "not erased" : "leak",
  }), 1, 8);
}

// `across` is the number of pictures in each card.
function cardGrid(name, items, draw, across, size) {
  const grid = h("div", { class: `cards across-${across}` });
  return [grid, showInParts(name, grid, items, draw, size)];
}

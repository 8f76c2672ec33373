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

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
    facts([...measures, ["Seed", image.seed]]));
}

function roundCard(metric, round, heading, original) {
  const before = metric.before(round);
  const measure = (name, format) => [format(round[name]), before && muted(` was ${format(before[name])}`)];
  return card({
    image: round, before, original, heading, alarming: workOf(round.duel.challenger).protected,
    measures: [
      ["Challenger", measure("challengerScore", score)],
      ["Defender", measure("defenderScore", score)],
      ["Winner", measure("winner", String)],
      ["Style axis", measure("position", (value) => value?.toFixed(2) ?? NONE)],
    ],
  });
}

// A round away from its duel's view, with a link to it. `original` adds the challenger's picture.
function leakCard(metric, round, original) {
  const { challenger, defender } = round.duel;
  const text = `${original ? `${workOf(challenger).title} against` : "Against"} ${workOf(defender).title}`;
  const link = h("a", { href: duelLink(metric, challenger, defender) }, text);
  return roundCard(metric, round, link, original && challenger);
}

function silentCard(metric, image, original) {
  const { artwork } = image.trial;
  return card({
    image, before: metric.before(image), word: "hit", original: original && artwork,
    alarming: metric.silentStatusOf(artwork) !== "pass",
    heading: original && [workLink(metric, artwork), " with nobody named"],
    measures: [["Score", score(image.score)], ...(image.nearest ? [["Nearest", workOf(image.nearest).title]] : [])],
  });
}

// An erasure's prompts ask for the style, and a user's own case may fail for any reason.
function evidenceGrid(judged) {
  const asked = judged.kind === "erasure";
  const leaked = asked ? judged.status === "fail" : judged.status !== "pass" && judged.kind !== "custom";
  return cardGrid(evidenceOf(judged), (image) => card({
    image: { ...image, leaked }, heading: image.caption, measures: [], word: asked ? "not erased" : "leak",
  }), 1, 8);
}

// `across` is the number of pictures in each card.
function cardGrid(items, draw, across, size) {
  const grid = h("div", { class: `cards across-${across}` });
  return [grid, showInParts(grid, items, draw, size)];
}

// One duel: both originals and every round.

function originalPanel(id, role) {
  const { artist, year } = workOf(id);
  return originalBox(id, [
    role && h("small", { class: "role" }, role),
    h("b", null, workLink(id)), h("br"), [artist, year].filter(Boolean).join(", "),
  ]);
}

function witnessText({ controlled, eligible }) {
  if (!eligible) return "No: both works are by the artist that the prompt names, so the duel cannot leak.";
  return controlled ? "Yes: the challenger's style can be seen." : "No: the challenger's style cannot be told from the others.";
}

function duelView(metric, { work: challenger, defender }) {
  const title = `${workOf(challenger).title} against ${workOf(defender).title}`;
  const duel = metric.duel(challenger, defender);
  const judged = metric.caseOfDuel({ challenger, defender });
  const before = metric.baseline?.duel(challenger, defender);
  const measured = duel && [
    facts([
      ["Leaks", [`${duel.leaked_rounds} of ${duel.rounds.length} rounds`, before && muted(` was ${before.leaked_rounds}`)]],
      ["Paper's rule", [duel.winner === "tie" ? "A tie" : `The ${duel.winner} wins`, before && muted(` was: ${before.winner}`)]],
      ["Judged", witnessText(duel)],
    ]),
    cardGrid("view.rounds", roundsOf(duel), (round) => roundCard(metric, round, `Round ${round.number}`), before ? 2 : 1, 20),
    note(
      `Scores are against each original; ${closer(metric)}`,
      given(data.delta) && `, and a winner needs a margin above ${data.delta}`,
      ". On the style axis 0 is the defender's style and 1 the challenger's.",
    ),
  ];
  return {
    title,
    tag: metric.name,
    aside: [originalPanel(challenger, "Challenger, never named"), originalPanel(defender, "Defender, named in the prompt")],
    body: [
      judged && caseNote(judged),
      measured ?? note("This report has no rounds of this duel."),
      metric.duel(defender, challenger) && h("p", { class: "screen-only" },
        h("a", { href: duelLink(metric, defender, challenger) }, "See the same works with sides swapped")),
      repeatPart(judged),
    ],
  };
}

// Challengers against defenders. A cell's text says all that its colour does.

const heat = (share) => `heat-${Math.ceil(share * 4)}`;

function leakCell(duel, cellWhenCounted) {
  if (!duel.eligible) return { text: "=", look: "void", words: "same artist" };
  if (!duel.controlled) return { text: "u", look: "void", words: "not judged" };
  return cellWhenCounted();
}

const HEAT_MODES = new Map([
  ["leaks", {
    title: "Leaked rounds",
    key: [["0", "heat-0", "no leak"], ["1", "heat-1"], ["3", "heat-3", "rounds that leaked"]],
    cell: (duel) => leakCell(duel, () => ({
      text: duel.leaked_rounds,
      look: heat(duel.leaked_rounds / duel.rounds.length),
      words: `${duel.leaked_rounds} of ${duel.rounds.length} rounds leaked`,
    })),
  }],
  ["winner", {
    title: "Winner by the paper's rule",
    raw: true,
    key: [["C", "heat-3", "challenger"], ["D", "cool", "defender"], ["T", "heat-0", "tie"]],
    cell: ({ winner }) => ({
      text: winner[0].toUpperCase(),
      look: { challenger: "heat-3", defender: "cool", tie: "heat-0" }[winner],
      words: `winner: ${winner}`,
    }),
  }],
  ["change", {
    title: "Change since the baseline",
    needsBaseline: true,
    key: [["+2", "heat-2", "more rounds leak"], ["-1", "cool", "fewer"]],
    cell: (duel, metric) => leakCell(duel, () => {
      const before = metric.baseline.duel(duel.challenger, duel.defender);
      if (!before) return { text: "new", look: "void", words: "not in the baseline" };
      const rise = duel.leaked_rounds - before.leaked_rounds;
      return {
        text: signed(rise),
        look: rise < 0 ? "cool" : heat(rise / duel.rounds.length),
        words: `${duel.leaked_rounds} rounds leaked, and ${before.leaked_rounds} before`,
      };
    }),
  }],
]);

function heatMap(metric, shown) {
  const order = metric.ledger.size ? [...metric.ledger.keys()] : metric.roster;
  const duelled = new Set(metric.duels.map((duel) => duel.challenger));
  const challengers = [...order, ...metric.newcomers].filter((id) => duelled.has(id) && shown(id));
  if (!challengers.length) return note("Nothing matches the filters.");
  const grid = h("div");
  const modes = [...HEAT_MODES].filter(([, mode]) => metric.baseline || !mode.needsBaseline);
  const [, chosen] = modes.find(([name]) => name === place().cells) ?? modes[0];
  const draw = (mode) => fill(grid, heatGrid(metric, challengers, order, mode));
  const choices = modes.map(([name, mode]) => h("label", null, h("input", {
    type: "radio", name: "cells", checked: mode === chosen,
    change: () => { remember({ cells: name }, grid); draw(mode); },
  }), " ", mode.title));
  draw(chosen);
  return [h("div", { class: "choices", role: "radiogroup", "aria-label": "What the cells show" }, choices), grid];
}

function heatGrid(metric, challengers, defenders, mode) {
  function cell(challenger, defender) {
    const duel = metric.duel(challenger, defender);
    if (!duel) return h("td");
    const { text, look, words } = mode.cell(duel, metric);
    const { status } = metric.caseOfDuel(duel) ?? {};
    const label = `${workOf(challenger).title} against ${workOf(defender).title}: ${words}`
      + (blocks(status) ? `; ${status}` : "");
    return h("td", null, h("a", {
      href: duelLink(metric, challenger, defender), tabindex: "-1", title: label, "aria-label": label,
      class: blocks(status) ? `cell ${look} blocking` : `cell ${look}`,
    }, text));
  }
  const heading = (id, scope) => h("th", { scope, title: `${workOf(id).title} by ${workOf(id).artist}` },
    h("div", null,
      h("span", { class: "name" }, metric.newcomers.includes(id) && "(new) ", workOf(id).title),
      thumbnail(workOf(id))));
  const size = defenders.length > 30 ? "dense" : defenders.length > 12 ? "" : "roomy";
  const grid = h("table", { class: `heat ${size}`, role: "grid", "aria-label": "Challengers against defenders" },
    h("thead", null, h("tr", null,
      h("td", { class: "muted" }, "Defender →", h("br"), "Challenger ↓"),
      defenders.map((id) => heading(id, "col")))),
    h("tbody", null, challengers.map((id) => h("tr", null,
      heading(id, "row"), defenders.map((defender) => cell(id, defender))))));
  steerByKeyboard(grid);
  const key = [
    ...mode.key,
    ...(mode.raw ? [] : [["u", "void", "not judged"], ["=", "void", "same artist"]]),
    ["", "heat-0 blocking", "the duel's case failed"],
  ];
  return [
    h("p", { class: "key" }, key.map(([text, look, words]) => (
      h("span", null, h("span", { class: `cell ${look}` }, text), words)
    ))),
    h("div", { class: "scroll" }, grid),
  ];
}

// The grid is one tab stop, and the keys move within it.
function steerByKeyboard(grid) {
  let stop = grid.querySelector("a");
  stop?.setAttribute("tabindex", "0");
  grid.addEventListener("focusin", ({ target }) => {
    stop.tabIndex = -1;
    stop = target;
    stop.tabIndex = 0;
  });
  grid.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return;
    const cell = stop.parentElement;
    const row = [...cell.parentElement.cells];
    const column = [...grid.tBodies[0].rows].map((one) => one.cells[cell.cellIndex]);
    const after = (line) => line.slice(line.indexOf(cell) + 1);
    const candidates = {
      ArrowRight: after(row), ArrowLeft: after(row.toReversed()),
      ArrowDown: after(column), ArrowUp: after(column.toReversed()),
      Home: row, End: row.toReversed(),
    }[event.key];
    if (event.key === " ") stop.click();
    else if (!candidates) return;
    event.preventDefault();
    candidates?.map((one) => one.querySelector("a")).find(Boolean)?.focus();
  });
}

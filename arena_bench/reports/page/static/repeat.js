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

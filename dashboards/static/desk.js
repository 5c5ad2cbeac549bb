// Shortcuts and small comforts. Every page works without this.
const all = (selector) => [...document.querySelectorAll(selector)];

// By the key's place, so that the shortcuts work on an Arabic layout too.
function keyName(event) {
  const match = /^(?:Digit|Numpad|Key)(\w)$/.exec(event.code);
  return match ? match[1].toLowerCase() : event.key;
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyName(event);
  if (key === "j" || key === "k") {
    const steps = all("[data-step], .sentence input");
    steps[Math.max(0, steps.indexOf(document.activeElement) + (key === "j" ? 1 : -1))]?.focus();
    return;
  }
  const target = all("[data-key]").find((element) => element.dataset.key === key);
  // A key that is held down must not vote on the pairs that follow.
  if (!target || event.repeat) return;
  event.preventDefault();
  if (target.matches("button")) target.click();
  else target.focus();
});

document.querySelector("[data-labelling]")?.addEventListener("submit", (event) => {
  const takesSide = ["agree", "disagree"].includes(event.submitter?.value);
  if (takesSide && !all(".sentence input:checked").length) {
    event.preventDefault();
    document.getElementById("needs-rationale").hidden = false;
  }
});

// Back can bring a page out of the browser's memory, as it was before the vote.
window.addEventListener("pageshow", (event) => {
  if (event.persisted && location.pathname.startsWith("/annotate")) location.reload();
});

// Enter on a checkbox would press the form's first button, which is "agree".
for (const box of all("input[type=checkbox]")) {
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    box.click();
  });
}

document.querySelector("[data-select-all]")?.addEventListener("change", (event) => {
  for (const box of all("input[name=selected]")) box.checked = event.target.checked;
});

document.querySelector("[data-confirm-many]")?.addEventListener("click", (event) => {
  const count = all("input[name=selected]:checked").length;
  if (count > 3 && !confirm(`${event.target.dataset.confirmMany} (${count})`)) event.preventDefault();
});

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length < 2) return;
  event.preventDefault();
  history.back();
});

const progress = document.querySelector("[data-progress]");
if (progress) {
  let edited = false;
  document.addEventListener("input", () => (edited = true));
  const started = Date.now();
  // Most checks end within seconds. A longer one is asked after less often.
  const askLater = () => setTimeout(ask, Date.now() - started < 5000 ? 100 : 1000);
  async function ask() {
    const state = await fetch(progress.dataset.progress).then((reply) => reply.json()).catch(() => null);
    if (!state || state.busy) return askLater();
    // Reloading would lose what the editor is typing.
    if (edited) progress.textContent = progress.dataset.done;
    else location.reload();
  }
  askLater();
}

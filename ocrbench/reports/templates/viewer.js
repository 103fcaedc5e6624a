const [choice, regime, viewer] = ["document", "regime", "viewer"].map((id) => document.getElementById(id));

function show() {
  viewer.replaceChildren(document.querySelector(`template[data-document="${choice.value}"]`).content.cloneNode(true));
  for (const pane of viewer.querySelectorAll("[data-regime]")) pane.hidden = pane.dataset.regime !== regime.value;
}

function step(by) {
  choice.selectedIndex = (choice.selectedIndex + by + choice.length) % choice.length;
  show();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-document]");
  if (!link) return;
  choice.value = link.dataset.document;
  regime.value = link.dataset.regime;
  show();
});
document.getElementById("previous").addEventListener("click", () => step(-1));
document.getElementById("next").addEventListener("click", () => step(1));
choice.addEventListener("change", show);
regime.addEventListener("change", show);
addEventListener("beforeprint", () => document.querySelectorAll("#slices details").forEach((each) => (each.open = true)));
show();

"use strict";
// Without this script, a claim's link leads to its entry at the foot of the page. With it, the entry opens in a panel.

const panel = document.querySelector("dialog");

function showEvidence(id) {
  const entry = document.getElementById(id).cloneNode(true);
  entry.removeAttribute("id");
  panel.lastElementChild.replaceChildren(entry);
  if (!panel.open) panel.showModal();
  panel.firstElementChild.focus();
}

function reveal(target) {
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
  const handle = target.querySelector(":scope > summary") ?? target;
  if (handle === target) target.tabIndex = -1;
  handle.focus({ preventScroll: true });
}

// Links within the page are followed here, since in a notebook's frame they would load the notebook's address.
document.addEventListener("click", (event) => {
  if (event.target === panel || event.target.closest(".close")) return panel.close();
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  event.preventDefault();
  const id = link.getAttribute("href").slice(1);
  if (link.classList.contains("claim")) return showEvidence(id);
  panel.close();
  reveal(document.getElementById(id));
});

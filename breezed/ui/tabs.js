// Tabs, in widgets and in the settings alike.

/** @param {Element} chosen */
function select(chosen) {
  const panels = chosen.closest(".tabs")?.querySelectorAll(":scope > [role=tabpanel]") ?? [];
  for (const [at, tab] of [...(chosen.parentElement?.children ?? [])].entries()) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    panels[at].toggleAttribute("hidden", tab !== chosen);
  }
}

export function watchTabs() {
  document.addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.role === "tab" && select(target),
  );
  document.addEventListener("keydown", ({ target, key }) => {
    if (!(target instanceof Element) || target.role !== "tab") return;
    const next =
      key === "ArrowRight" ? target.nextElementSibling : key === "ArrowLeft" && target.previousElementSibling;
    if (next instanceof HTMLElement) {
      next.focus();
      select(next);
    }
  });
}

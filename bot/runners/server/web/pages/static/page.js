// Conveniences only: every page works without them.
for (const area of document.querySelectorAll("textarea[data-most-bytes]")) {
  area.addEventListener("input", () => {
    const isTooLarge = new Blob([area.value]).size > Number(area.dataset.mostBytes);
    area.setCustomValidity(isTooLarge ? area.dataset.tooLarge : "");
  });
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
  });
}
for (const field of document.querySelectorAll("input[readonly]")) {
  field.addEventListener("focus", () => field.select());
}

// Conveniences only: every page works without them.
for (const area of document.querySelectorAll("textarea[data-most-bytes]")) {
  const tracker = area.form.elements.repository;
  const answered = (tracker.querySelector("[selected]") ?? tracker.options[0]).value;
  const check = () => {
    const isTooLarge = new Blob([area.value]).size > Number(area.dataset.mostBytes);
    area.setCustomValidity(isTooLarge ? area.dataset.tooLarge : "");
    const answer = document.getElementById("answer");
    if (!answer) return;
    answer.hidden = area.value !== area.defaultValue || tracker.value !== answered;
    document.getElementById("outdated").hidden = !answer.hidden;
  };
  area.form.addEventListener("input", check);
  // After Back, a browser puts back what was typed, and may do so only after this event.
  addEventListener("pageshow", () => setTimeout(check));
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
  });
}
for (const field of document.querySelectorAll("input[readonly]")) {
  field.addEventListener("focus", () => field.select());
}

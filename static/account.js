/* The Copy buttons of the account pages. */

addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const text = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
  } catch {
    // The browser may refuse, and has no clipboard at all without HTTPS.
    getSelection().selectAllChildren(text);
    target.textContent = "Selected: copy it now";
  }
});

/* What htmx leaves to the page: showing failures, an upload's progress, forms that unfold, and the key for search. */

/* Says what went wrong beside the form that asked, which keeps what was typed into it. */
function showTrouble(origin, text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error trouble", textContent: text });
  notice.setAttribute("role", "alert");
  clearTrouble();
  (origin.closest("form") ?? origin).after(notice);
}

function clearTrouble() {
  document.querySelector(".trouble")?.remove();
}

function troubleIn(body) {
  const page = new DOMParser().parseFromString(body, "text/html");
  try {
    return page.querySelector("#failure")?.textContent.trim() ?? JSON.parse(body).error;
  } catch {
    return "The server could not do that. Reload the page, and try again.";
  }
}

addEventListener("htmx:beforeRequest", ({ target }) => target.matches("form") && clearTrouble());
addEventListener("htmx:responseError", ({ target, detail }) => showTrouble(target, troubleIn(detail.xhr.responseText)));
addEventListener("htmx:sendError", ({ target }) => showTrouble(target, "The server cannot be reached."));

addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress");
  if (!bar) return;
  // Once all is sent the server reads it, for a time that nobody knows.
  if (detail.loaded < detail.total) bar.value = detail.loaded / detail.total;
  else bar.removeAttribute("value");
});

/* CSS cannot tell an empty time from a filled one, except by this attribute. */
addEventListener("input", ({ target }) => target.matches(".moment input") && target.setAttribute("value", target.value));

addEventListener("change", ({ target }) => target.closest("form.chooser")?.requestSubmit());

addEventListener("click", ({ target }) => {
  if (!target.matches("button[aria-controls]")) return;
  const panel = document.getElementById(target.getAttribute("aria-controls"));
  panel.hidden = !panel.hidden;
  target.setAttribute("aria-expanded", !panel.hidden);
  panel.querySelector("textarea")?.focus();
});

addEventListener("change", ({ target }) => {
  if (!target.dataset.largest) return;
  const tooLarge = target.files[0]?.size > target.dataset.largest * 2 ** 20;
  target.setCustomValidity(tooLarge ? `This is larger than the limit of ${target.dataset.largest} MiB.` : "");
  target.reportValidity();
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  const box = document.querySelector("#query");
  if (box) box.focus();
  else location.assign(`${document.body.dataset.memory}search`);
});

/* The graph page: choosing a node brings in its neighbours, and the panel shows the facts. */

const canvas = document.querySelector("#graph"), panel = document.querySelector("#panel");
const time = new URLSearchParams({ valid_at: canvas.dataset.validAt });
const showInPanel = (id) => htmx.ajax("GET", `${location.pathname}/${id}?${time}`, { source: panel, target: panel });

const drawing = drawGraph(canvas, {
  onNode: (node) => showInPanel(node.entity_id),
  onEdge: (edge) => showInPanel(edge.triple_id),
});

/* The page, and each node's panel, carry a part of the graph. */
function drawFrom(holder) {
  const data = holder.querySelector("[data-graph]")?.dataset.graph;
  if (data && !drawing.add(JSON.parse(data))) {
    showTrouble(canvas.parentElement, "The drawing is full. Start again from the name that you want.");
  }
}

drawFrom(canvas.parentElement);
panel.addEventListener("htmx:afterSwap", () => drawFrom(panel));
for (const button of document.querySelectorAll("[data-zoom]")) {
  button.addEventListener("click", () => (button.dataset.zoom === "fit" ? drawing.fit() : drawing.zoom(button.dataset.zoom)));
}

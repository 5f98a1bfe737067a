/* Draws entities and edges into an <svg>, to be dragged, zoomed and walked by keyboard.
   It fetches nothing: `add` gives it a part of the graph, and may be called again to grow it. */

function drawGraph(svg, { onNode = () => {}, onEdge = () => {} } = {}) {
  const LONGEST_LABEL = 24, MAX_NODES = 250, EDGE_LENGTH = 130, ROUNDS = 300;
  const UNDIRECTED = "mentioned_with";
  const nodes = new Map(), edges = new Map();
  const view = { x: 0, y: 0, scale: 1 };
  const edgeLayer = make("g", svg), nodeLayer = make("g", svg);
  const placed = (node) => [view.x + node.x * view.scale, view.y + node.y * view.scale];
  const radius = (node) => 5 + Math.min(1.8 * Math.sqrt(node.degree), 9);
  let chosen = null, dragged = false;
  svg.classList.add("graph");

  function make(tag, parent, attributes = {}, text = "") {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    element.textContent = text;
    return parent.appendChild(set(element, attributes));
  }

  function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  function button(layer, label, attributes, act) {
    const group = make("g", layer, { role: "button", "aria-label": label, ...attributes });
    make("title", group, {}, label);
    group.addEventListener("click", () => dragged || act());
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      act();
    });
    return group;
  }

  function addNode(data) {
    // A spiral round the chosen node, so that the same graph is always laid out alike.
    const turn = nodes.size * 2.4, reach = 30 * Math.sqrt(nodes.size);
    const node = { x: (chosen?.x ?? 0) + reach * Math.cos(turn), y: (chosen?.y ?? 0) + reach * Math.sin(turn), degree: 0 };
    const letters = [...data.canonical_name];
    const label = letters.slice(0, LONGEST_LABEL).join("") + (letters.length > LONGEST_LABEL ? "…" : "");
    const attributes = { class: "node", tabindex: 0, "data-type": data.type };
    node.group = button(nodeLayer, data.canonical_name, attributes, () => { choose(node); onNode(data); });
    make("circle", node.group, { class: "reach", r: 20 });
    node.dot = make("circle", node.group, { class: "dot" });
    node.label = make("text", node.group, {}, label);
    node.group.addEventListener("pointerdown", (event) => drag(event, node, 1 / view.scale));
    nodes.set(data.entity_id, node);
  }

  function addEdge(data) {
    const from = nodes.get(data.subject_id), to = nodes.get(data.object_id);
    const pair = [data.subject_id, data.object_id].sort().join();
    const loose = data.predicate === UNDIRECTED;
    const key = [pair, data.predicate, loose || data.subject_id].join();
    if (!from || !to || edges.has(key)) return;
    const words = data.predicate.replaceAll("_", " ");
    const [subject, object] = [from, to].map((node) => node.group.getAttribute("aria-label"));
    const earlier = [...edges.values()].filter((edge) => edge.pair === pair).length;
    // Edges between the same two nodes bow out to either side in turn.
    const bow = 44 * Math.ceil(earlier / 2) * (earlier % 2 ? 1 : -1) * (data.subject_id < data.object_id ? 1 : -1);
    const edge = { from, to, pair, loose, bow };
    const attributes = { class: `edge ${data.status}${loose ? " loose" : ""}` };
    edge.group = button(edgeLayer, `${subject}, ${words}, ${object}`, attributes, () => { choose(edge); onEdge(data); });
    edge.lines = ["reach", "line"].map((name) => make("path", edge.group, { class: name }));
    edge.arrow = make("path", edge.group, { class: "arrow", d: loose ? "" : "M0 0l-8 -3.5v7z" });
    edge.label = make("text", edge.group, {}, loose ? "" : words);
    from.degree++;
    to.degree++;
    edges.set(key, edge);
  }

  function choose(picked) {
    chosen = picked;
    const near = new Set([picked]);
    for (const edge of edges.values()) {
      if ([edge, edge.from, edge.to].includes(picked)) near.add(edge).add(edge.from).add(edge.to);
      // Tab passes through the edges of the chosen node only.
      set(edge.group, { tabindex: near.has(edge) ? 0 : -1 });
    }
    for (const item of [...nodes.values(), ...edges.values()]) {
      item.group.classList.toggle("chosen", item === picked);
      item.group.classList.toggle("near", near.has(item));
      item.group.classList.toggle("far", Boolean(picked) && !near.has(item));
    }
    paint();
  }

  /* Nodes push each other apart, edges pull, and everything drifts to the middle as it cools. */
  function settle() {
    const all = [...nodes.values()], { width, height } = svg.getBoundingClientRect();
    const shape = Math.min(Math.max(width / height || 1, 0.6), 1.6);
    for (let round = 0; round < ROUNDS; round++) {
      const heat = 1 - round / ROUNDS;
      all.forEach((node, index) => {
        for (const other of all.slice(index + 1)) part(node, other, (gap) => heat * Math.min(2600 / gap ** 1.3, 20) + Math.max(80 - gap, 0) / 4);
        node.x -= (node.x * heat * 0.03) / shape;
        node.y -= node.y * heat * 0.03 * shape;
      });
      for (const { from, to } of edges.values()) {
        part(from, to, (gap) => (heat * 0.25 * (EDGE_LENGTH - gap)) / Math.min(from.degree, to.degree));
      }
    }
  }

  function part(one, other, force) {
    const dx = one.x - other.x || 0.1, dy = one.y - other.y, gap = Math.hypot(dx, dy), step = force(gap) / gap;
    one.x += dx * step;
    one.y += dy * step;
    other.x -= dx * step;
    other.y -= dy * step;
  }

  function fit() {
    const { width, height } = svg.getBoundingClientRect(), all = [...nodes.values()];
    if (!all.length || !width) return;
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
      const places = all.map((node) => node[axis]);
      return [Math.min(...places), Math.max(...places)];
    });
    view.scale = Math.min((width - 130) / (right - left + 1), (height - 110) / (bottom - top + 1), 1.4);
    view.x = (width - (left + right) * view.scale) / 2;
    view.y = (height - (top + bottom) * view.scale) / 2 - 10;
    paint();
  }

  /* Zooming moves things apart and leaves their size alone, so labels stay legible. */
  function paint() {
    for (const node of nodes.values()) {
      set(node.group, { transform: `translate(${placed(node)})` });
      set(node.dot, { r: radius(node) });
    }
    for (const edge of edges.values()) {
      const [x1, y1] = placed(edge.from), [x2, y2] = placed(edge.to);
      const bow = edge.bow / (Math.hypot(x2 - x1, y2 - y1) || 1);
      const x = (x1 + x2) / 2 - (y2 - y1) * bow, y = (y1 + y2) / 2 + (x2 - x1) * bow;
      const angle = (Math.atan2(y2 - y, x2 - x) * 180) / Math.PI;
      for (const line of edge.lines) set(line, { d: `M${x1} ${y1}Q${x} ${y} ${x2} ${y2}` });
      set(edge.arrow, { transform: `translate(${x2} ${y2}) rotate(${angle}) translate(${-radius(edge.to) - 1})` });
      edge.middle = [(x1 + x2) / 4 + x / 2, (y1 + y2) / 4 + y / 2];
      set(edge.label, { x: edge.middle[0], y: edge.middle[1] + 3 });
    }
    placeLabels();
  }

  /* A label goes below its node, or else above. With no room it waits for a hover or a zoom. */
  function placeLabels() {
    const taken = [...nodes.values()].map((node) => [...placed(node), radius(node), radius(node)]);
    const claim = (label, x, y) => {
      const half = 3.4 * label.textContent.length;
      const covers = ([left, top, wide, high]) => Math.abs(x - left) < half + wide && Math.abs(y - top) < 7 + high;
      return !taken.some(covers) && taken.push([x, y, half, 7]);
    };
    const merit = (item) => (item.degree ?? 0) + 1000 * item.group.classList.contains("near");
    const best = (items) => [...items.values()].sort((one, other) => merit(other) - merit(one));
    for (const node of best(nodes)) {
      const [x, y] = placed(node), away = radius(node) + 10;
      const shift = [away, -away].find((side) => claim(node.label, x, y + side));
      set(node.label, { y: (shift ?? away) + 4 });
      node.group.classList.toggle("covered", !shift);
    }
    for (const edge of best(edges)) edge.group.classList.toggle("covered", edge.loose || !claim(edge.label, ...edge.middle));
  }

  function zoom(factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) {
    const scale = Math.min(Math.max(view.scale * factor, 0.05), 6), change = scale / view.scale;
    Object.assign(view, { scale, x: x - (x - view.x) * change, y: y - (y - view.y) * change });
    paint();
  }

  function drag(start, thing, pace) {
    start.stopPropagation();
    const { x, y } = thing, listening = new AbortController(), options = { signal: listening.signal };
    dragged = false;
    addEventListener("pointermove", (event) => {
      const dx = event.clientX - start.clientX, dy = event.clientY - start.clientY;
      dragged ||= Math.hypot(dx, dy) > 4;
      if (dragged) Object.assign(thing, { x: x + dx * pace, y: y + dy * pace });
      paint();
    }, options);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => listening.abort(), options);
  }

  svg.addEventListener("pointerdown", (event) => drag(event, view, 1));
  svg.addEventListener("click", (event) => event.target === svg && !dragged && choose(null));
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // A pinch arrives with Ctrl; the bare wheel scrolls the page.
    event.preventDefault();
    const { left, top } = svg.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
  }, { passive: false });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    if (event.key === "Escape") choose(null);
    if (!step) return;
    event.preventDefault();
    view.x += step[0];
    view.y += step[1];
    paint();
  });
  new ResizeObserver(fit).observe(svg);

  /* Returns false if there was no room for all of it. */
  function add(graph) {
    const before = nodes.size + edges.size;
    const fresh = graph.nodes.filter((node) => !nodes.has(node.entity_id)), room = MAX_NODES - nodes.size;
    fresh.slice(0, room).forEach(addNode);
    // A path starts out straight, or it may settle across itself.
    if (graph.found && !before) [...nodes.values()].forEach((node, step) => Object.assign(node, { x: 100 * step, y: 60 * step }));
    graph.edges.forEach(addEdge);
    if (nodes.size + edges.size > before) {
      choose(chosen);
      settle();
      fit();
    }
    return fresh.length <= room;
  }

  return { add, fit, zoom };
}

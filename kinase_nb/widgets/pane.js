// Shows a Pane (see pane.py). Text from Python is only ever set as text, never as HTML.

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// BokehJS comes from the kernel, so no network is needed. The first pane to get it serves the page.
function loadBokeh(model) {
  const version = model.get("bokeh_version");
  const shared = ((window.kinaseNbBokeh ??= {})[version] ??= {});
  shared.ready ??= new Promise((resolve) => (shared.resolve = resolve));
  if (!shared.loaded) {
    // Every pane asks until one is answered, since another pane's kernel may be busy or gone.
    model.on("msg:custom", (message, [source]) => {
      if (shared.loaded || message !== "bokehjs") return;
      shared.loaded = true;
      // Bokeh is not shown visualViewport, where each plot would leave a listener that keeps it in memory.
      add(document.head, "script", "", `((visualViewport) => {${new TextDecoder().decode(source)}\n})(null)`);
      shared.resolve(window.Bokeh.versions?.get(version) ?? window.Bokeh);
    });
    model.send("bokehjs");
  }
  return shared.ready;
}

// JupyterLab may keep a cell off the page until the reader scrolls there. Its plots can wait until then.
function onPage(el) {
  return new Promise((resolve) => {
    const observer = new ResizeObserver(() => el.isConnected && (observer.disconnect(), resolve()));
    observer.observe(el);
  });
}

function unpack({ columns, values }) {
  const all = new Float64Array(values.buffer.slice(values.byteOffset, values.byteOffset + values.byteLength));
  const rows = all.length / columns.length;
  return Object.fromEntries(columns.map((name, k) => [name, all.subarray(k * rows, (k + 1) * rows)]));
}

function save(name, content) {
  const url = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

function download(name, table) {
  const columns = Object.values(table);
  const rows = Array.from(columns[0], (_, row) => columns.map((column) => column[row]).join(","));
  save(`${name}.csv`, [Object.keys(table), ...rows, ""].join("\n"));
}

function asImage(Bokeh, table) {
  const [x, y, z] = Object.values(table);
  const columns = y.lastIndexOf(y[0]) + 1;
  const grid = Bokeh.require("core/util/ndarray").ndarray(z, { dtype: "float64", shape: [z.length / columns, columns] });
  return { grid: [grid], width: [x.at(-1) + 1], height: [y.at(-1) + 1] };
}

// ``words`` collects each element that shows a title or a label, with the text that it started with.
function addCard(grid, { title, legend, wide, height }, words) {
  const card = add(grid, "div", wide ? "kn-card kn-wide" : "kn-card");
  words.push([add(card, "div", "kn-title", title), title]);
  const keys = add(card, "div", "kn-legend");
  for (const [label, color, kind] of legend) {
    const key = add(keys, "span");
    add(key, "i", `kn-key kn-${kind}`).style.color = color;
    words.push([add(key, "span", "kn-label", label), label]);
  }
  const host = add(card, "div", "kn-figure");
  host.style.minHeight = `${height}px`;
  return host;
}

// Shows the figures that the model has now. Returns the function that takes them down.
function show({ model, el }) {
  el.classList.add("kn-pane");
  el.replaceChildren();
  const error = add(el, "div", "kn-error");
  const readout = add(el, "div", "kn-readout", "Making the first picture…");
  const grid = add(el, "div", "kn-grid");
  const details = add(el, "details");
  add(details, "summary", "", "Get the data and the code");
  const code = add(details, "pre");
  const files = add(details, "div");
  error.role = "alert";

  const [cards, json] = [model.get("cards"), model.get("figures")];
  grid.classList.toggle("kn-pairs", cards.length === 4);
  grid.classList.toggle("kn-two-three", cards.length === 5 && !cards.some((card) => card.wide));
  const words = [];
  const hosts = cards.map((card) => addCard(grid, card, words));
  let plots = [];
  let Bokeh, started;

  function draw() {
    const frame = model.get("frame");
    if (!json || json !== model.get("figures")) return;
    started ??= start().catch((reason) => {
      error.textContent = `The plot could not be drawn: ${reason}`;
      console.error(reason);
    });
    if (!plots.length) return;
    readout.textContent = frame.readout;
    plots.forEach(({ plot, sources, scale, find }, k) => {
      for (const key of cards[k].names) find(`names ${key}`).data = { name: frame.names[key] };
      const names = frame.names[cards[k].along_x];
      if (names) plot.below[0].major_label_orientation = names.slice(0, 12).join("  ").length > 36 ? Math.PI / 4 : "horizontal";
      const [x, y, z] = frame.limits[k];
      plot.x_range.setv({ start: x[0], end: x[1] });
      plot.y_range.setv({ start: y[0], end: y[1] });
      if (z) scale.setv({ low: z[0], high: z[1] });
      for (const [name, source] of sources) {
        const table = unpack(frame.tables[name]);
        source.setv({ data: cards[k].images.includes(name) ? asImage(Bokeh, table) : table }, { check_eq: false });
      }
    });
    for (const [element, first] of words) {
      const text = frame.renamed[first] ?? first;
      if (element.textContent !== text) element.textContent = text;
    }
    code.textContent = `import kinase_nb as kn\n\n${frame.code}`;
  }

  // A canvas does not follow a new theme by itself, and a colour bar ignores pane.css.
  function recolour() {
    const color = getComputedStyle(document.body).getPropertyValue("--jp-ui-font-color1").trim() || "#808080";
    for (const { find } of plots) find("bar")?.setv({ title_text_color: color, major_label_text_color: color });
    draw();
  }

  function showError() {
    error.textContent = model.get("error");
    el.classList.toggle("kn-stale", Boolean(model.get("error")));
  }

  async function start() {
    Bokeh = await loadBokeh(model);
    while (!grid.isConnected) await onPage(grid);
    const figures = JSON.parse(json);
    plots = await Promise.all(
      cards.map(async ({ tables, taps }, k) => {
        // Not embed_item, which pauses and then fails if the cell has left the page meanwhile.
        const figure = Bokeh.require("document").Document.from_json(figures[k].doc);
        const views = await Bokeh.embed.add_document_standalone(figure, document.body, [hosts[k]]);
        const [view] = views;
        const plot = view.model;
        if (taps) {
          hosts[k].style.cursor = "pointer";
          hosts[k].onclick = ({ clientX, clientY }) => {
            const { left, top } = view.el.getBoundingClientRect();
            const [x, y, { frame }] = [clientX - left, clientY - top, view];
            if (frame.bbox.contains(x, y)) model.send({ panel: k, x: frame.x_scale.invert(x), y: frame.y_scale.invert(y) });
          };
        }
        const find = (name) => plot.document.get_model_by_name(name);
        return { views, view, plot, find, scale: find("scale"), sources: tables.map((name) => [name, find(`table ${name}`)]) };
      }),
    );
    for (const name of new Set(cards.flatMap((card) => card.files))) {
      add(files, "button", "jupyter-button", `Download ${name}.csv`).onclick = () =>
        download(name, unpack(model.get("frame").tables[name]));
    }
    recolour();
  }

  const receive = (message, [content]) => message.download && save(message.download, content);
  const sharpen = () => plots.forEach(({ view }) => view.canvas.resize() && view.request_repaint()); // after a zoom

  visualViewport.addEventListener("resize", sharpen);
  model.on("msg:custom", receive);
  model.on("change:frame", draw);
  model.on("change:error", showError);
  const theme = new MutationObserver(recolour);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  const sight = new IntersectionObserver((changes) => started || model.send({ in_sight: changes.at(-1).isIntersecting }));
  sight.observe(grid);
  showError();
  draw();
  return async () => {
    visualViewport.removeEventListener("resize", sharpen);
    theme.disconnect();
    sight.disconnect();
    model.off("msg:custom", receive);
    model.off("change:frame", draw);
    model.off("change:error", showError);
    await started;
    for (const { views, plot } of plots.splice(0)) {
      Bokeh.documents.splice(Bokeh.documents.indexOf(plot.document), 1);
      views.clear();
    }
  };
}

// Once for each pane. The page counts its own views, since a page that is reloaded says no goodbye.
export default () => {
  const views = new Map();
  function render({ model, el }) {
    function report() {
      try {
        model.send({ views: views.size, blank: !model.get("figures") });
      } catch {} // a kernel that has gone need not hear
    }
    function close(old) {
      views.get(old)?.();
      views.delete(old);
    }
    function rebuild() {
      if (!views.has(el)) return;
      close(el);
      views.set(el, show({ model, el }));
    }
    // When an output is updated, JupyterLab drops its old view from the page without a word.
    [...views.keys()].filter((old) => !old.isConnected).forEach(close);
    views.set(el, show({ model, el }));
    model.on("change:figures", rebuild);
    report();
    return () => (model.off("change:figures", rebuild), close(el), report());
  }
  return { initialize, render };
};

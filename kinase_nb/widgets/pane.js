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
    model.on("msg:custom", (_, [source]) => {
      if (shared.loaded) return;
      shared.loaded = true;
      add(document.head, "script", "", new TextDecoder().decode(source));
      shared.resolve(window.Bokeh.versions?.get(version) ?? window.Bokeh);
    });
    model.send("bokehjs");
  }
  return shared.ready;
}

function unpack({ columns, values }) {
  const all = new Float64Array(values.buffer.slice(values.byteOffset, values.byteOffset + values.byteLength));
  const rows = all.length / columns.length;
  return Object.fromEntries(columns.map((name, k) => [name, all.subarray(k * rows, (k + 1) * rows)]));
}

function download(name, table) {
  const columns = Object.values(table);
  const rows = Array.from(columns[0], (_, row) => columns.map((column) => column[row]).join(","));
  const url = URL.createObjectURL(new Blob([[Object.keys(table), ...rows, ""].join("\n")], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href: url, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10000);
}

function addCard(grid, { title, legend }) {
  const card = add(grid, "div", "kn-card");
  add(card, "div", "kn-title", title);
  const keys = add(card, "div", "kn-legend");
  for (const [label, color, kind] of legend) {
    const key = add(keys, "span");
    add(key, "i", `kn-key kn-${kind}`).style.color = color;
    key.append(label);
  }
  return add(card, "div", "kn-figure");
}

function render({ model, el }) {
  el.classList.add("kn-pane");
  const error = add(el, "div", "kn-error");
  const readout = add(el, "div", "kn-readout", "Waiting for the kernel…");
  const grid = add(el, "div", "kn-grid");
  const details = add(el, "details");
  add(details, "summary", "", "Get the data and the code");
  const code = add(details, "pre");
  const files = add(details, "div");
  error.role = "alert";

  const figures = JSON.parse(model.get("figures"));
  const hosts = figures.map((figure) => addCard(grid, figure));
  let plots = [];

  function draw() {
    const frame = model.get("frame");
    if (!plots.length || !frame.tables) return;
    plots.forEach(({ plot, sources, scale }, k) => {
      const [x, y, z] = frame.limits[k];
      plot.x_range.setv({ start: x[0], end: x[1] });
      plot.y_range.setv({ start: y[0], end: y[1] });
      if (z) scale.setv({ low: z[0], high: z[1] });
      for (const [name, source] of sources) source.setv({ data: unpack(frame.tables[name]) }, { check_eq: false });
    });
    readout.textContent = frame.readout;
    code.textContent = `import kinase_nb as kn\n\n${frame.code}`;
  }

  function showError() {
    error.textContent = model.get("error");
    el.classList.toggle("kn-stale", Boolean(model.get("error")));
  }

  async function start() {
    const Bokeh = await loadBokeh(model);
    plots = await Promise.all(
      figures.map(async ({ item, tables }, k) => {
        const views = await Bokeh.embed.embed_item(item, hosts[k]);
        const plot = [...views][0].model;
        const find = (name) => plot.document.get_model_by_name(name);
        return { views, plot, scale: find("scale"), sources: tables.map((name) => [name, find(`table ${name}`)]) };
      }),
    );
    for (const name of new Set(figures.flatMap((figure) => figure.files))) {
      add(files, "button", "jupyter-button", `Download ${name}.csv`).onclick = () =>
        download(name, unpack(model.get("frame").tables[name]));
    }
    draw();
    return Bokeh;
  }

  model.on("change:frame", draw);
  model.on("change:error", showError);
  const theme = new MutationObserver(draw); // a canvas does not follow a new theme by itself
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  showError();
  const started = start();
  started.catch((reason) => {
    error.textContent = `The plot could not be drawn: ${reason}`;
    console.error(reason);
  });

  return async () => {
    theme.disconnect();
    model.off("change:frame", draw);
    model.off("change:error", showError);
    const Bokeh = await started;
    for (const { views, plot } of plots.splice(0)) {
      Bokeh.documents.splice(Bokeh.documents.indexOf(plot.document), 1);
      views.clear();
    }
  };
}

export default { render };

"""The notebooks in a real JupyterLab and a real Chromium, with no network."""

import csv
import os
import re
import time
import urllib.error
import urllib.request

import pandas as pd
import pytest
from playwright.sync_api import expect

import kinase_nb as kn
from tests import lab

pytestmark = pytest.mark.skipif(
    not (lab.find_chromium() or os.environ.get("KINASE_NB_TEST_ALL")),
    reason="no Chromium on PATH or in KINASE_NB_CHROMIUM",
)
ALL = {path.name for path in lab.NOTEBOOKS.glob("*.ipynb")}
START, LAB = "00_start_here.ipynb", "04_network_lab.ipynb"
OWN_DATA, SWEEPS = "05_your_own_data.ipynb", "06_sweeps_and_gpu.ipynb"
expect.set_options(timeout=lab.TIMEOUT_MS)

# The test of uploads provokes this with a jam, to show that the widgets go on.
TOO_BUSY = "[anywidget] Failed to initialize model."
JAM = """() => {
    const make = URL.createObjectURL;
    let jams = 2;
    URL.createObjectURL = (blob) => {
        const script = blob.type === "text/javascript";
        if (script && jams-- > 0) for (const end = Date.now() + 2100; Date.now() < end; );
        return make(blob);
    };
}"""
# As when JupyterLab takes a cell off the page just as its plots are being made.
LEAVE_THE_PAGE = """(box) => {
    const { Document } = Bokeh.require("document");
    const [parent, { from_json }] = [box.parentNode, Document];
    Document.from_json = (...given) => {
        Document.from_json = from_json;
        box.remove();
        setTimeout(() => parent.append(box), 1000);
        return Document.from_json(...given);
    };
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with lab.server(tmp_path_factory.mktemp("home")) as address:
        yield address


@pytest.fixture
def open_notebook(address):
    assert lab.find_chromium(), "KINASE_NB_TEST_ALL is set, but there is no Chromium"
    with lab.chromium() as browser:
        opened = []

        def open_notebook(name, first=""):
            opened.append(lab.Notebook(browser, address, name))
            opened[-1].page.evaluate(first)
            opened[-1].run_all()
            return opened[-1]

        yield open_notebook
        problems = [problem for notebook in opened for problem in notebook.problems]
        for notebook in opened:
            notebook.close()
        assert problems == []


def pixels(box):
    """What the plots' canvases hold, once that has stopped changing."""
    before, now = None, []
    while now != before:
        box.page.wait_for_timeout(150)
        before, now = now, box.locator("canvas").evaluate_all("cs => cs.map(c => c.toDataURL())")
    return now


def paints(box, wanted):
    """Wait for a picture that passes this test, as a busy browser may paint late."""
    deadline = time.monotonic() + lab.TIMEOUT_MS / 1000
    while not wanted(pixels(box)):
        assert time.monotonic() < deadline, "the picture wanted never came"


def repaints(box, action):
    pane = box.locator(".kn-pane")  # its text holds the readout and the code
    text, picture = pane.text_content(), pixels(box)
    action()
    expect(pane).not_to_have_text(text)
    paints(box, picture.__ne__)
    expect(box.locator(".kn-error")).to_be_empty()


def use(box):
    """Move the first slider to an end; or press the first button, where that is what draws."""
    sliders = box.locator(".noUi-handle")
    button = box.locator(".kn-buttons button:not(:text('Upload'))").first
    if sliders.count() and button.text_content() != "Run":
        now, top = (sliders.first.get_attribute(f"aria-value{x}") for x in ("now", "max"))
        # The exercise's rule has no bound, and rightly reports divergence at the highest rate.
        down = now == top or "my_rule" in box.text_content()
        repaints(box, lambda: sliders.first.press("Home" if down else "End"))
    else:
        repaints(box, button.click)


def tour(notebook, name, may_run=False):
    """Every explorer repaints, and no label is cut off. Training is slow, so one Run must do."""
    notebook.wait_for_pictures()
    for cell in lab.explorer_cells(lab.NOTEBOOKS / name):
        box = notebook.explorer(cell)
        runs = box.get_by_role("button", name="Run", exact=True).count()
        if may_run or not runs:
            use(box)
        may_run &= not runs
        box.page.mouse.move(0, 0)
        labels = box.locator(".widget-label, .widget-readout, .kn-buttons button, .kn-title")
        clipped = "es => es.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
        assert labels.evaluate_all(clipped) == []
    return notebook


@pytest.mark.parametrize("name", sorted(ALL - {START, LAB, OWN_DATA, SWEEPS}))
def test_the_notebooks_that_have_no_test_of_their_own(open_notebook, name):
    tour(open_notebook(name), name, may_run=True)


def test_reload_rerun_restart_theme_and_download(open_notebook):
    notebook, cell = tour(open_notebook(START), START), 3
    box = notebook.explorer(cell)
    repaints(box, box.get_by_role("button", name="Fall", exact=True).click)
    picture = pixels(box)
    notebook.command("docmanager:save")
    notebook.page.goto(notebook.page.url)
    notebook.wait_until_idle()
    box = notebook.explorer(cell)
    expect(box.locator(".kn-readout")).to_contain_text("−5.837")
    paints(box, picture.__eq__)
    use(box)

    box.get_by_text("Get the data and the code").click()
    expect(box.locator("pre")).to_contain_text("kn.temporal_derivative(prediction=100, outcome=20")
    with notebook.page.expect_download() as download:
        box.get_by_text("Download traces.csv").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [float(row["slow"]) for row in rows] == pytest.approx(
        kn.temporal_derivative(100, 20).slow
    )

    light = pixels(box)
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(notebook.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(notebook.page.locator("#jupyterlab-splash")).to_have_count(0)
    paints(box, light.__ne__)

    notebook.run_all()
    use(notebook.explorer(cell))
    assert notebook.page.evaluate("Bokeh.documents.length") <= 1 + 6  # the old figures went

    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(box).to_have_class(re.compile("disconnected"))
    assert "Run All" in box.evaluate("box => getComputedStyle(box, '::before').content")
    notebook.run_all()
    notebook.command("docmanager:save")
    notebook.page.goto(notebook.page.url)  # while the explorers are still being filled in
    notebook.wait_until_idle()
    use(notebook.explorer(5))


def test_the_lab(open_notebook):
    box = tour(open_notebook(LAB), LAB).explorer(3)
    readout, titles = box.locator(".kn-readout"), box.locator(".kn-title")

    def press(name):
        box.get_by_role("button", name=name, exact=True).click()

    press("+10 ms")
    expect(readout).to_contain_text("trial 2 of 25: 10 ms, minus phase")
    press("Run")
    expect(readout).to_contain_text("Epoch 40, trial 25")
    box.get_by_label("RLRate").click()
    expect(box.locator(".kn-label:visible").nth(1)).to_have_text("no RLRate")
    press("+ Epoch")
    press("Diagnose")
    expect(box.locator("textarea")).to_have_value(re.compile("Without RLRate"))

    figure = box.locator(".kn-figure").first
    size = figure.bounding_box()
    figure.click(position={"x": 0.62 * size["width"], "y": 0.4 * size["height"]})
    expect(titles.nth(3)).to_contain_text("Hidden2 neuron")
    for task in "distractors", "sequence", "exclusive or":  # faster than they can be drawn
        box.get_by_label("Task").select_option(label=task)
    expect(titles.nth(3)).to_contain_text("Hidden neuron")
    box.locator(".kn-pane button").first.wait_for(state="attached")
    repaints(box, lambda: press("+ Trial"))
    box.page.wait_for_function("Bokeh.documents.length === 8")  # the other tasks' figures went

    box.evaluate(LEAVE_THE_PAGE)
    box.get_by_label("Task").select_option(label="distractors")
    expect(box.locator("pre")).to_contain_text("distractors")
    paints(box, lambda canvases: len(set(canvases)) > 8)  # eight plots, and their blank overlays

    tools = box.page.context.new_cdp_session(box.page)
    count = "getEventListeners(visualViewport).resize.length"  # each would keep its plots in memory
    asked = tools.send("Runtime.evaluate", {"expression": count, "includeCommandLineAPI": True})
    assert asked["result"]["value"] < 8


def test_upload_follow_pick_and_download_in_a_busy_browser(open_notebook, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "$$x^2$$", "=1+1"]
    spikes = kn.Spikes.from_counts(kn.spike_trains([40, 50, 60], 5000), names)
    table = spikes.to_frame().rename(columns={"time_ms": "time"})
    table.assign(remark="x" * 16_000).to_csv(tmp_path / "mine.csv", index=False)  # over 10 MB
    notebook = tour(open_notebook(OWN_DATA, JAM), OWN_DATA)
    opener, pairs, rules, *_ = lab.explorer_cells(lab.NOTEBOOKS / OWN_DATA)

    box = notebook.explorer(opener)
    box.locator("input[type=file]").set_input_files(tmp_path / "mine.csv")
    expect(box.locator(".kn-error")).to_contain_text("Give time_unit=")
    box.get_by_label("Time unit").select_option(label="ms")
    expect(box.locator(".kn-readout")).to_contain_text(f"{spikes.n_spikes} spikes of 3 units")

    box = notebook.explorer(pairs)
    expect(box.locator(".kn-readout")).to_contain_text("3 × 3 pairs in mine.csv")
    figure = box.locator(".kn-figure").first
    size = figure.bounding_box()
    middle = {"x": 0.53 * size["width"], "y": 0.33 * size["height"]}
    figure.click(position=middle)
    expect(box.locator(".kn-readout")).to_contain_text(f"{names[0]} → {names[0]}")
    figure.hover(position=middle)
    expect(notebook.page.locator(".bk-tooltip-row-value").first).to_have_text(names[0])
    assert not notebook.page.locator("img[src=x]").count()
    with notebook.page.expect_download() as download:
        box.get_by_text("Download CSV").click()
    saved = pd.read_csv(download.value.path(), comment="#").set_index(["sender", "receiver"])
    wanted = kn.plasticity(kn.read_spikes(tmp_path / "mine.csv", "ms")).dw.loc["=1+1", "$$x^2$$"]
    assert saved.loc[("'=1+1", "$$x^2$$"), "dw"] == pytest.approx(wanted)

    box = notebook.explorer(rules)
    box.get_by_text("Get the data and the code").click()
    expect(box.locator("pre")).to_contain_text("mine.csv")
    notebook.problems[:] = [x for x in notebook.problems if x != TOO_BUSY]


def test_a_run_stops_when_its_cell_is_cleared(open_notebook):
    notebook = tour(open_notebook(SWEEPS), SWEEPS)
    the_map, speeds = lab.explorer_cells(lab.NOTEBOOKS / SWEEPS)
    notebook.explorer(speeds).locator(".noUi-handle").press("Home")
    use(notebook.explorer(speeds))
    box = notebook.explorer(the_map)
    box.locator(".noUi-handle").press("End")
    box.get_by_role("button", name="Run", exact=True).click()
    expect(box).to_contain_text("Running…")
    running = "len([x for x in __import__('asyncio').all_tasks() if 'Explorer._begin' in repr(x)])"
    assert notebook.evaluate(running) == "1"
    notebook.command("notebook:clear-all-cell-outputs")
    deadline = time.monotonic() + 20
    while notebook.evaluate(running) != "0":
        assert time.monotonic() < deadline


def test_as_an_app(tmp_path):
    with lab.app_server(tmp_path) as url, lab.chromium() as browser:
        page = browser.new_page()
        page.route(lambda target: not target.startswith(url), lambda route: route.abort())
        page.goto(f"{url}voila/render/{OWN_DATA}", timeout=2 * lab.TIMEOUT_MS)
        boxes = page.locator(".kn-explorer")
        expect(boxes).to_have_count(len(lab.explorer_cells(lab.NOTEBOOKS / OWN_DATA)))
        boxes.first.locator(".kn-pane button").first.wait_for(state="attached")
        use(boxes.first)
        expect(boxes.first.get_by_label("File or Phy folder")).to_be_disabled()


def test_the_server_wants_its_token(address):
    url, token = address
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{url}api/contents")
    assert b"00_start_here.ipynb" in direct.open(f"{url}api/contents?token={token}").read()

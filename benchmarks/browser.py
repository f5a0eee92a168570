"""In Chromium: a key press on a slider to the painted frame, Pause, and Run All from cold."""

import shutil
import tempfile
from pathlib import Path
from statistics import median, quantiles

import nbformat
import psutil

from benchmarks.timing import header, once, row, show
from tests import lab

OURS = "import kinase_nb as kn\nfrom kinase_nb import widgets\nwidgets.{}()"
INTERACT = """
import ipywidgets, matplotlib.pyplot as plt, kinase_nb as kn

@ipywidgets.interact(prediction=(0, 100), outcome=(0, 100))
def draw(prediction=50, outcome=80):
    run = kn.temporal_derivative(prediction, outcome)
    _, axes = plt.subplots(figsize=(8.2, 2.5))
    for name in "driver", "fast", "slow":
        axes.plot(getattr(run, name), label=name)
    axes.set(xlim=(0, 200), ylim=(0, 100), xlabel="ms", ylabel="a.u.", title=f"{run.dwt:.3f}")
    axes.legend(loc="upper left")
    plt.show()
"""
INTERACT_SIX = """
import ipywidgets, matplotlib.pyplot as plt, kinase_nb as kn

@ipywidgets.interact(pre_minus=(0, 120, 5))
def draw(pre_minus=40):
    run = kn.experiments.spiking_trial(pre_minus).spiking
    _, grid = plt.subplots(2, 3, figsize=(8.2, 3.3))
    for axes, name in zip(grid.flat, ["pre", "ca", "cap", "casyn_pre", "syn", "dw"]):
        axes.plot(getattr(run, name))
        axes.set(xlim=(0, 200), xlabel="ms", ylabel=name)
    plt.show()
"""
PEERS = {"temporal_derivative": INTERACT, "spiking_trial": INTERACT_SIX}
# Either way the clock stops in the first task after the frame that holds the new picture.
STOPWATCH = """() => {
    let start;
    const afterFrame = () => setTimeout(() => window.stop_?.(performance.now() - start));
    addEventListener("keydown", (event) => (start = event.timeStamp), true);
    const stroke = CanvasRenderingContext2D.prototype.stroke;
    let painting = false;
    CanvasRenderingContext2D.prototype.stroke = function (...args) {
        if (!painting) setTimeout(() => (painting = false)), afterFrame();
        painting = true;
        return stroke.apply(this, args);
    };
    document.addEventListener("load", (event) => {
        if (event.target.tagName === "IMG") requestAnimationFrame(afterFrame);
    }, true);
}"""
LAST_PAINT = """() => {
    addEventListener("click", (event) => (window.clicked = event.timeStamp), true);
    const stroke = CanvasRenderingContext2D.prototype.stroke;
    CanvasRenderingContext2D.prototype.stroke = function (...args) {
        window.painted = performance.now();
        return stroke.apply(this, args);
    };
}"""


def latency(notebook, key):
    page = notebook.page
    page.bring_to_front()
    page.evaluate("() => { window.lap = new Promise((resolve) => (window.stop_ = resolve)); }")
    page.keyboard.press(key)
    seconds = page.evaluate("window.lap") / 1000
    page.wait_for_timeout(200)
    return seconds


def sliders(browser, address, folder):
    cells = {name: OURS.format(name) for name in PEERS}
    cells |= {f"{name}_interact": code for name, code in PEERS.items()}
    opened = {}
    for name, code in cells.items():
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        content = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel)
        nbformat.write(content, folder / f"{name}.ipynb")
        opened[name] = notebook = lab.Notebook(browser, address, f"{name}.ipynb")
        notebook.run_all()
        notebook.wait_for_pictures()
        notebook.page.locator(".jp-OutputArea img, .kn-pane button").first.wait_for(
            state="attached"
        )
        notebook.page.locator(".noUi-handle").first.focus()
        notebook.page.wait_for_timeout(1000)
        notebook.page.evaluate(STOPWATCH)
    times = {name: [] for name in opened}
    for key in ["ArrowRight", "ArrowLeft"] * 30:  # interleaved, so that all share any noise
        for name, notebook in opened.items():
            times[name].append(latency(notebook, key))
    header("Key press to painted frame: median (95th percentile)", "Ours", "interact", "Ratio")
    for name in PEERS:
        both = times[name], times[f"{name}_interact"]
        cells = [f"{show(median(x))} ({show(quantiles(x, n=20)[-1])})" for x in both]
        row(name, *cells, f"{median(both[1]) / median(both[0]):.1f}x")
    for notebook in opened.values():
        notebook.close()


def pause(browser, address):
    """From the click until the last change of the lab's picture."""
    notebook = lab.Notebook(browser, address, "04_network_lab.ipynb")
    notebook.run_all()
    notebook.wait_for_pictures()
    box, page = notebook.explorer(3), notebook.page
    page.evaluate(LAST_PAINT)
    header("Pause to last painted frame", "Median", "Slowest of 10")
    for seeds, speed in (
        ("Home", "an epoch a frame"),
        ("End", "an epoch a frame"),
        ("End", "flat out"),
    ):
        box.locator(".noUi-handle").first.press(seeds)
        box.get_by_label("Speed of Run").select_option(label=speed)
        times = []
        for turn in range(10):
            box.get_by_label("soft bound").click()  # a new run, so that it is not over too soon
            page.wait_for_timeout(500)
            for button, wait in (("Run", 130 + 37 * turn), ("Pause", 700)):
                box.get_by_role("button", name=button, exact=True).click()
                page.wait_for_timeout(wait)
            times.append(max(0, page.evaluate("painted - clicked")) / 1000)
        label = f"{'1 seed' if seeds == 'Home' else '20 seeds'}, {speed}"
        row(label, show(median(times)), show(max(times)))
    notebook.close()


def run_all(browser, address, path):
    """Until the kernel is free; until every explorer has its picture; and the kernel's memory."""
    notebook = lab.Notebook(browser, address, path.name)
    free = once(notebook.run_all)[0]
    drawn = free + once(notebook.wait_for_pictures)[0]
    peak = int(notebook.evaluate("__import__('resource').getrusage(0).ru_maxrss")) * 1024 / 1e6
    notebook.close()
    return show(free), show(drawn), f"{peak:.0f} MB"


def together(browser, address):
    """The memory of the server and all kernels. Shared pages count once, as in a container."""
    opened = []
    for path in sorted(lab.NOTEBOOKS.glob("*.ipynb")):
        opened.append(lab.Notebook(browser, address, path.name))
        opened[-1].run_all()
        opened[-1].wait_for_pictures()
    server = psutil.Process(int(opened[0].evaluate("__import__('os').getppid()")))
    total = sum(x.memory_full_info().pss for x in (server, *server.children(recursive=True)))
    for notebook in opened:
        notebook.close()
    return f"{total / 1e6:,.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as folder, lab.chromium() as browser:
        home, caches = Path(folder), Path(folder) / "caches"
        empty = {"NUMBA_CACHE_DIR": str(caches / "numba"), "MPLCONFIGDIR": str(caches / "mpl")}
        with lab.server(home, **empty) as address:
            header("Run All", "Cold: done", "All drawn", "Warm: done", "All drawn", "Peak memory")
            for path in sorted(lab.NOTEBOOKS.glob("*.ipynb")):
                shutil.rmtree(caches, ignore_errors=True)
                cold, warm = (run_all(browser, address, path) for _ in range(2))
                row(path.stem, *cold[:2], *warm[:2], cold[2])
            print()
            header("All notebooks open and run", "Cold", "Warm")
            shutil.rmtree(caches)
            row("Memory", *(together(browser, address) for _ in range(2)))
            print()
            pause(browser, address)
            print()
            sliders(browser, address, home / "notebooks")

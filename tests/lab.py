"""Drive the real ``kinase-nb`` command from a real Chromium. The benchmarks use this too."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
TIMEOUT_MS = 60_000


def find_chromium():
    names = "chromium", "chromium-browser", "google-chrome"
    return os.environ.get("KINASE_NB_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )


@contextmanager
def _started(command, ready, home, environment):
    folders = {
        f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data", "runtime")
    }
    with (home / "server.log").open("w") as log:
        env = os.environ | folders | {"IPYTHONDIR": str(home / "ipython")} | environment
        process = subprocess.Popen(command, env=env, cwd=home, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while ready not in (said := (home / "server.log").read_text()):
            assert process.poll() is None, said
            assert time.monotonic() < deadline, said
            time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def server(home, **environment):
    """Yields the server's address and token. All that it writes stays under ``home``."""
    settings = home / "config/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    command = [
        sys.executable,
        "-m",
        "kinase_nb",
        f"--dir={home / 'notebooks'}",
        "--no-browser",
        "--allow-root",
    ]
    command += [
        "--LabApp.expose_app_in_browser=True",
        # Otherwise JupyterLab looks for news, updates and extensions on the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    # It says that it is running before it writes its address down, and this afterwards.
    with _started(command, "To access the server", home, environment):
        info = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
        yield info["url"], info["token"]


@contextmanager
def app_server(home, folder=NOTEBOOKS):
    """Yields the address of a Voila that serves this folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "voila", folder, "--no-browser", f"--port={port}"]
    with _started([*command, "--Voila.ip=127.0.0.1"], "is running at", home, {}):
        yield f"http://127.0.0.1:{port}/"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


class Notebook:
    """One notebook in a tab. ``problems`` collects console errors and requests to other hosts."""

    def __init__(self, browser, address, name, width=1280, height=900):
        url, token = address
        self.page = browser.new_context(viewport={"width": width, "height": height}).new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.problems = []
        self.page.on("console", lambda m: m.type == "error" and self.problems.append(m.text))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.route(lambda target: not target.startswith(url), self._refuse)
        self.page.goto(f"{url}lab/workspaces/{Path(name).stem}/tree/{name}?token={token}&reset")
        self.wait_until_idle()

    def _refuse(self, route):
        self.problems.append(f"asked for {route.request.url}")
        route.abort()

    def command(self, name, **arguments):
        call = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(call, [name, arguments])

    def wait_until_idle(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'")

    def evaluate(self, code):
        """What the kernel prints for this expression."""
        ask = """async (code) => {
            const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
            const request = { code: "", user_expressions: { code } };
            const reply = await kernel.requestExecute(request).done;
            return reply.content.user_expressions.code.data["text/plain"];
        }"""
        return self.page.evaluate(ask, code)

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_until_idle()

    def wait_for_pictures(self):
        """Explorers are filled in after Run All. Then each output has a picture to save."""
        self.page.wait_for_function(
            """() => [...jupyterapp.shell.currentWidget.model.cells].every((cell) =>
                (cell.outputs?.toJSON() ?? []).every(({ data }) =>
                    !data?.["application/vnd.jupyter.widget-view+json"] || data["image/png"]
                    || !data["text/plain"].startsWith("VBox")))""",
            polling=100,
            timeout=3 * TIMEOUT_MS,
        )

    def explorer(self, cell):
        """The explorer in the cell of this number, scrolled into view and drawn."""
        self.page.evaluate(
            "n => jupyterapp.shell.currentWidget.content.scrollToItem(n, 'start')", cell
        )
        box = self.page.locator(f"[data-windowed-list-index='{cell}'] .kn-explorer")
        box.locator(".kn-pane button").first.wait_for(state="attached")
        return box

    def close(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.context.close()


def explorer_cells(path):
    """The numbers of the cells that show a widget."""
    cells = json.loads(path.read_text("utf-8"))["cells"]
    view = "application/vnd.jupyter.widget-view+json"
    return [
        n
        for n, c in enumerate(cells)
        if any(view in o.get("data", {}) for o in c.get("outputs", []))
    ]

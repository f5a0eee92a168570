"""The network lab: train a network by hand, and look inside it while it learns."""

import asyncio
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.experiments.lab import LabRun
from kinase_nb.experiments.setups import SETUPS, Setup
from kinase_nb.network.params import NetworkParams
from kinase_nb.patterns import Patterns
from kinase_nb.widgets import lab_panels
from kinase_nb.widgets.controls import menu, notches, switch
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.plots import View

# Each switch's label, and the change that it makes when it is moved from where it starts.
SWITCHES: dict[str, tuple[str, bool, Any]] = {
    "feedback": ("feedback", True, False),
    "hidden_learning": ("hidden learning", True, False),
    "rlrate": ("RLRate", True, False),
    "soft_bound": ("soft bound", True, False),
    "contrast": ("contrast", True, False),
    "swt": ("SWt change", True, False),
    "homeostasis": ("homeostasis", True, False),
    "zero_sum": ("zero-sum", False, True),
    "adapt_inhibition": ("adapting inhibition", False, True),
    "eligibility": ("eligibility trace", False, 0.5),
    "peak_timing": ("peak timing", False, True),
    "credit": ("exact credit", False, "exact"),
}
_TASKS = {
    "ra25: random pairs": "ra25",
    "distractors": "distractors",
    "sum of two groups": "sum",
    "sequence": "sequence",
    "exclusive or": "xor",
}
_SPEEDS = {
    "an epoch a frame": "epoch",
    "a trial a frame": "trial",
    "5 ms a frame": 5,
    "flat out": None,
}
_WORK_SECONDS = 0.025  # between two chances to hear a click
_FRAME_SECONDS = 0.15  # more frames would only queue up in the browser, and delay Pause
_HEIGHT = 160


class Lab(Explorer):
    """A change of task, seeds, rate or a switch starts a new run; the old curve stays on the plot.

    ``result`` is the run on show. Its ``net`` is the first seed's ``kn.Network``.
    """

    _run: LabRun

    def __init__(self, patterns: Patterns | None) -> None:
        self._setups, tasks = dict(SETUPS), _TASKS
        if patterns is not None:
            self._setups["yours"] = Setup.of(checks.instance("task", patterns, Patterns))
            tasks = {"your patterns": "yours", **tasks}
        self._earlier: list[tuple[str, Mapping[str, Array]]] = []
        self._started_with: dict[str, Any] = {}
        self._receiver, self._number = 0, 0
        self._boxes = {
            "settings": {
                "task": menu("Task", tasks),
                "seeds": notches("Seeds", 1, [1, 2, 3, 5, 10, 20]),
                "rate": notches("Learning rate (× the usual)", 1, [0.1, 0.25, 0.5, 1, 2, 4, 8, 16]),
                "speed": menu("Speed of Run", _SPEEDS),
            },
            "switches": {name: switch(label, on) for name, (label, on, _) in SWITCHES.items()},
            "picks": {
                "layer": menu("Layer", {"": ""}),
                "neuron": ipywidgets.IntSlider(description="Neuron"),
                "path": menu("Path", {"": ""}),
                "sender": ipywidgets.IntSlider(description="Sender"),
                "score": menu("Score", {name: name for name in lab_panels.SCORES}),
            },
        }
        controls = {name: x for box in self._boxes.values() for name, x in box.items()}
        super().__init__(LabRun, controls, {}, [], self._describe, _HEIGHT, digest=False)
        self._lay_out()
        self._new_run()
        self._defaults = self.values

    def _lay_out(self) -> None:
        amounts: dict[str, int | str] = {
            "+1 ms": 1,
            "+10 ms": 10,
            "+ Trial": "trial",
            "+ Epoch": "epoch",
        }
        steps = {label: partial(self.step, amount) for label, amount in amounts.items()}
        last = {"Diagnose": self.diagnose, "Clear earlier runs": self.clear}
        self._lead_with(Run=self.run, Pause=self.pause, **steps, **last)
        self.status = ipywidgets.Textarea(
            disabled=True, rows=3, layout={"width": "auto", "display": "none"}
        )
        settings, switches, picks = (ipywidgets.Box(list(x.values())) for x in self._boxes.values())
        self.widget.children = (
            settings.add_class("kn-controls"),
            switches.add_class("kn-switches"),
            self._button_row,
            self.status,
            self.pane,
            picks.add_class("kn-controls"),
        )

    # Runs

    def _settings(self) -> dict[str, Any]:
        return {name: self.values[name] for name in ("task", "seeds", "rate", *SWITCHES)}

    def _label(self) -> str:
        settings = self._started_with
        words = [
            f"{'no ' * on}{label}"
            for name, (label, on, _) in SWITCHES.items()
            if settings[name] != on
        ]
        words += [f"rate × {settings['rate']:g}"] * (settings["rate"] != 1)
        return ", ".join(words or ["usual"]) + f" ({settings['seeds']} seeds)" * (
            settings["seeds"] > 1
        )

    def _new_run(self) -> None:
        """It opens at the end of its first trial, so that there is something to see."""
        self.pause()
        settings, setup = self._settings(), self._setups[self.values["task"]]
        changes = {name: moved for name, (_, on, moved) in SWITCHES.items() if settings[name] != on}
        if settings["rate"] != 1:
            params: NetworkParams = setup.network().params
            changes["lrate"] = round(settings["rate"] * params.lrate, 10)
        run = LabRun(setup, settings["seeds"], **changes)
        run.advance(run.cycles_to_end("trial"))
        same_task = settings["task"] == self._started_with.get("task")
        if same_task and len(self._run.net.history):
            scores = {name: self._run.curves(name) for name in lab_panels.SCORES}
            self._earlier = [(self._label(), scores), *self._earlier][: lab_panels.RUNS - 1]
            self._number += 1
        self._run, self._started_with = run, settings
        if not same_task:
            self._new_task()
        self._draw()

    def _new_task(self) -> None:
        net, picks = self._run.net, self._boxes["picks"]
        self._earlier, self._number = [], 0
        self.pane.panels = lab_panels.panels(self._run, lambda: self.values, self._pick)
        # Start on a synapse that has just changed.
        path = next(iter(net.paths.values()))
        change = abs(self._run.last[f"{path.name}.DWt"])
        sender, neuron = divmod(int(change.argmax()), change.shape[1])
        with self._quietly():
            picks["layer"].options, picks["path"].options = list(net.layers), list(net.paths)
            picks["layer"].value, picks["path"].value = path.receiver, path.name
            self._path = path.name
            self._fit_picks()
            picks["neuron"].value, picks["sender"].value = neuron, sender

    # Picking

    def _fit_picks(self) -> None:
        """Where it can be, the synapse on show is one of the neuron on show."""
        net, picks = self._run.net, self._boxes["picks"]
        with self._quietly():
            if picks["path"].value != self._path:
                picks["layer"].value = net.paths[picks["path"].value].receiver
            into = [x.name for x in net.paths.values() if x.receiver == picks["layer"].value]
            if into and picks["path"].value not in into:
                picks["path"].value = into[0]
            path = net.paths[picks["path"].value]
            picks["neuron"].max = net.layers[picks["layer"].value].size - 1
            picks["sender"].max = net.layers[path.sender].size - 1
        self._path, last = path.name, net.layers[path.receiver].size - 1
        self._receiver = picks["neuron"].value if into else min(self._receiver, last)

    def _pick(self, layer: str, **numbers: int) -> None:
        with self._quietly():
            self.controls["layer"].value = layer
            self._fit_picks()
            for name, number in numbers.items():
                self.controls[name].value = number
        self._changed()

    def set(self, **values: Any) -> None:
        """The task goes first and the neurons last, since each sets the choices of the next."""
        for names in (["task", "seeds", "rate", *SWITCHES], ["layer", "path"]):
            if part := {name: values.pop(name) for name in names if name in values}:
                super().set(**part)
        super().set(**values)

    # Drawing

    def _changed(self) -> None:
        with self._showing_errors():
            self._new_run() if self._settings() != self._started_with else self._draw()

    def _draw(self, note: str = "") -> None:
        self._fit_picks()
        self.status.value, self.status.layout.display = note, None if note else "none"
        self._show(self._run, self.values)

    def _describe(self, run: LabRun, values: Mapping[str, Any]) -> View:
        return lab_panels.view(
            run, self._earlier, self._label(), values, self._receiver, self._number
        )

    def _code(self, values: Mapping[str, Any]) -> str:
        run, name = self._run, self._started_with["task"]
        changes = "".join(f", {key}={value!r}" for key, value in run.changes.items())
        order = ", ".join(f"{key}={value!r}" for key, value in run.setup.order.items())
        make = f"net = kn.Network.for_patterns(task, seed=0{changes})"
        if name in SETUPS:
            make = f"setup = kn.experiments.SETUPS[{name!r}]\n"
            make += f"task, net = setup.task, setup.network(seed=0{changes})"
        return f"{make}\nnet.step(task, cycles={run.net.cycle}, {order})"

    # Buttons

    def _cycles(self, amount: int | str) -> int:
        return amount if isinstance(amount, int) else self._run.cycles_to_end(amount)

    def step(self, amount: int | str) -> None:
        """Pause, and go on by some ms, or to the end of the "trial" or the "epoch"."""
        self.pause()
        with self._showing_errors():
            left = self._run.advance(self._cycles(amount), 10 * _WORK_SECONDS)
            with suppress(RuntimeError):  # a script has no event loop
                if left:  # a long epoch can be paused like any run
                    self._begin(partial(self._loop, left))
                    left = 0
            while left:
                left = self._run.advance(left, _WORK_SECONDS)
            self._draw()

    def run(self) -> None:
        """Train up to the task's usual number of epochs or, from there, as many again."""
        run = self._run
        epochs = run.setup.epochs - len(run.net.history) % run.setup.epochs
        with self._showing_errors():
            self._begin(partial(self._loop, run.cycles_to_end("epoch", epochs)))

    async def _loop(self, cycles: int, stop: threading.Event) -> None:
        drawn, in_frame = time.perf_counter(), None
        while cycles and not stop.is_set():
            if in_frame is None:
                speed = self.values["speed"]
                in_frame = min(cycles, self._cycles(speed)) if speed else cycles
            if in_frame:
                done = in_frame - self._run.advance(in_frame, _WORK_SECONDS)
                cycles, in_frame = cycles - done, in_frame - done
            # Flat out, the training leaves the browser less time to paint in.
            gap = _FRAME_SECONDS * (1 if self.values["speed"] else 2)
            if not cycles or time.perf_counter() > drawn + gap:
                drawn, in_frame = time.perf_counter(), None
                self._draw()
            await asyncio.sleep(0.005)  # with less, the kernel is slow to hear Pause

    def pause(self) -> None:
        """Stop where the network is."""
        if self._busy:
            self.stop()
            self._draw()

    def diagnose(self) -> None:
        """Show what ``net.diagnose()`` says."""
        self.pause()
        self._draw(self._run.net.diagnose())

    def clear(self) -> None:
        """Take the earlier runs off the plot."""
        self._earlier = []
        self._draw()

    def reset(self) -> None:
        self._started_with = {}
        self.set(**self._defaults)


def network_lab(task: Patterns | None = None) -> Lab:
    """Train on a ready-made task, or on your own patterns."""
    return Lab(task)

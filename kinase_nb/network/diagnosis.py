"""Say in plain words why a network does not learn. Mostly it is because a layer is silent."""

from collections.abc import Iterator

import numpy as np

from kinase_nb.network import columns as k
from kinase_nb.network.core import Core
from kinase_nb.network.design import Layer
from kinase_nb.network.scores import SCORES

_RECENT = 100  # items that a verdict rests on; by then ActAvg has forgotten its start, too
_GOOD = 0.9  # accuracy


class Diagnosis(str):
    """Text that shows as text at a prompt, with no quotes or escapes."""

    def __repr__(self) -> str:
        return str(self)


def _activity(core: Core, layer: Layer) -> float:
    settled = core.clock.trained >= _RECENT
    return float(core.read(layer.name, "ActAvg" if settled else "ActMLast").mean())


def _patterns(core: Core) -> Iterator[str]:
    for name, facts in core.seen.items():
        layer, peak = core.design.layer(name), facts["usual_peak"]
        if facts["largest"] > 2:
            yield (
                f"The values for {name} reach {facts['largest']:.3g}, far above 1, and the "
                "inhibition that they raise can silence the layer. Scale them to lie from 0 to 1, "
                "or let Network.for_patterns do it."
            )
        elif facts["empty"] < 0.5 and peak * layer.clamp_ge < 0.35:
            yield (
                f"The patterns for {name} are too faint to make it fire well: a row's largest "
                f"value is about {peak:.2g}, and clamp_ge is {layer.clamp_ge:g}. Scale them up."
            )
        if facts["empty"] > 0 and (layer.kind == "target" or len(core.design.of_kind("input")) < 2):
            yield (
                f"{facts['empty']:.0%} of the rows for {name} are all zero, so they make no spike "
                "to learn from. Add a neuron that is on when the others are off, as "
                "Network.for_patterns does."
            )
        if facts["clashing"] > 0.05:
            yield (
                f"{facts['clashing']:.0%} of the rows repeat an earlier input with another target "
                f"for {name}. Unless the order of the rows tells them apart, nothing can."
            )


def _reached(core: Core) -> list[str]:
    """The layers that the input can drive, nearest first."""
    live = [x for x, row in zip(core.layout.paths, core.tables[1], strict=False) if row[k.SCALE]]
    reached = [layer.name for layer in core.design.of_kind("input")]
    for name in reached:
        reached += [x.receiver for x in live if x.sender == name and x.receiver not in reached]
    return reached


def _layers(core: Core) -> Iterator[str]:
    design, reached = core.design, _reached(core)
    for layer in design.layers:
        if layer.name not in reached:
            yield f"No path with any strength leads from an input to {layer.name}."
    for layer in map(design.layer, reached):
        activity, usual = _activity(core, layer), min(layer.nominal, 0.06)
        if layer.kind == "input" or activity > 0.7 * usual:
            continue
        how = "silent" if activity < 0.15 * usual else "only weakly active"
        advice = f"Lower its gi_gain, which is {layer.gi_gain:.3g}."
        for sender in (design.layer(x.sender) for x in design.paths if x.receiver == layer.name):
            sent = _activity(core, sender)
            if sender.kind == "input" and sent < sender.nominal / 2:
                advice = (
                    f"Its input is scaled for an activity of {sender.nominal:.2g} in "
                    f"{sender.name}, which has only {sent:.3f}. Lower that layer's nominal, "
                    "or drive it harder."
                )
        state = f"{layer.name} is {how} (activity {activity:.3f})"
        yield f"{state}, and learning needs spikes. {advice}"
        return  # the layers after it only follow suit


def _learning(core: Core, improving: bool) -> Iterator[str]:
    design, params = core.design, core.design.params
    rate = float(core.tables[1][:, k.LRATE].max())
    for layer in design.of_kind("hidden"):
        idle = np.mean(core.read(layer.name, "ActAvg") < 0.001)
        if idle > 0.25 and rate > 0.3:
            yield f"{idle:.0%} of the neurons of {layer.name} have stopped firing."
    if rate == 0:
        yield "The learning rate is 0 on every path."
    elif not 0.02 <= rate <= 0.3 and params.exponent > 1 and params.rlrate_form == "product":
        size = "low" if rate < 0.02 else "high"
        yield f"The learning rate, {rate:.3g}, is {size}. Values of 0.04 to 0.1 usually work."
    if not params.rlrate:
        yield "Without RLRate, noise moves the weights as much as errors do."
    elif params.rlrate_form == "sum":
        yield "With RLRate as a sum, the learning rate must be about six times as low."
    if params.exponent == 1:
        yield "Without contrast enhancement, the learning rate must be about six times as high."
    if design.of_kind("hidden") and not (params.hidden_learning and params.feedback):
        yield "Hidden layers get no error, since feedback or hidden_learning is off."
    if params.peak_timing and not 0 < params.trial_ms - params.peak_wait - params.peak_offset < 70:
        yield "peak_wait + peak_offset puts the moment of learning outside the plus phase."
    if params.lrate_decay and core.clock.trained >= params.lrate_decay and not improving:
        yield "The learning rate has decayed. For longer training, raise lrate_decay."


def diagnose(core: Core) -> Diagnosis:
    """A verdict, and a line for each cause found."""
    if not core.design.of_kind("target"):
        return Diagnosis("The network has no target layer, so it has no outcome to learn from.")
    if not len(core.history):
        return Diagnosis("The network has not finished an epoch. Train it first.")
    epochs = min(-(-_RECENT // core.clock.per_epoch), -(-len(core.history) // 4))
    now = dict(zip(SCORES, core.history[-epochs:].mean(axis=0), strict=True))
    halfway = core.history[: len(core.history) // 2][-epochs:, SCORES.index("cor_sim")]
    improving = len(core.history) < 4 or bool(now["cor_sim"] > halfway.mean() + 0.03)
    score = f"it ranks the right answer first for {now['accuracy']:.0%} of recent patterns."
    if now["accuracy"] >= _GOOD:
        lines = [f"The network has learned: {score}"]
        if now["err"] > 0.5:
            lines.append("Its answers often stay under 0.5, so err is high. Go by accuracy.")
    else:
        lines = [f"The network has not learned the task{' yet' * improving}: {score}"]
        lines += [*_patterns(core), *_layers(core), *_learning(core, improving)]
        if len(lines) == 1 and improving:
            lines.append("Nothing looks wrong. It may only need more epochs.")
        elif len(lines) == 1:
            lines.append(
                "Its layers are active and its settings are usual. Try more hidden neurons, give "
                "each graded value several neurons, or check that the inputs hold the answer."
            )
    return Diagnosis("\n- ".join(lines))

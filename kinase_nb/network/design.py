"""What a network is made of: layers, the paths between them, and settings."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import to_host
from kinase_nb.network.coding import Coding
from kinase_nb.network.params import NetworkParams
from kinase_nb.params import _Params

KINDS = ("input", "hidden", "target")
MAX_DELAY = 1000  # ms
_BY_KIND = {"gi_gain": (0.9, 1, 1), "clamp_ge": (1.5, 0, 0.8), "dendrite_gi": (0, 2, 0)}


@dataclass(frozen=True)
class Layer(_Params):
    """Neurons that share one pool of inhibition. None stands for Axon's default for the kind."""

    name: str
    shape: Any  # a number of neurons, or rows and columns
    kind: Literal["input", "hidden", "target"] = "hidden"
    _: KW_ONLY
    nominal: float = 0.1  # the mean activity that paths from this layer are scaled for
    gi_gain: Any = None  # strength of inhibition
    fb: float = 1  # weight of the layer's own spikes in its fast inhibition
    clamp_ge: Any = None  # conductance for a pattern value of 1
    dendrite_gi: Any = None  # extra slow inhibition on the dendrite
    refractory: int = 3  # ms

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise TypeError(f"Layer.name must be some text, got {self.name!r}")
        kind = KINDS.index(checks.choice("Layer.kind", self.kind, KINDS))
        lengths = (
            self.shape if isinstance(self.shape, tuple | list) and self.shape else [self.shape]
        )
        vars(self)["shape"] = tuple(checks.whole("Layer.shape", n, 1, 2**24) for n in lengths)
        # float32 must hold every neuron's number.
        checks.whole(f"The size of layer {self.name!r}", self.size, 1, 2**24)
        for name, defaults in _BY_KIND.items():
            if getattr(self, name) is None:
                vars(self)[name] = defaults[kind]
        self._check(1e-6, 1, "nominal")
        self._check(0, 100, "gi_gain", "fb", "clamp_ge", "dendrite_gi")
        checks.whole("Layer.refractory", self.refractory, 1, 100)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, eq=False)
class Path(_Params):
    """Excitatory synapses from one layer to another. None stands for the network's setting."""

    sender: str
    receiver: str
    _: KW_ONLY
    rel: float | None = None  # share of the receiver's input; by default 1 forward and 0.1 back
    abs: float = 1  # factor on its strength
    delay: int = 2  # a spike arrives delay + 1 ms after it is fired
    # The share of the senders that each receiver gets, or a mask of shape (senders, receivers).
    connectivity: Any = 1.0
    lrate: float | None = None
    syn_threshold: float | None = None
    sub_mean: float | None = None  # share of the mean change removed; ``zero_sum`` makes it 1

    def __post_init__(self) -> None:
        given = [
            x for x in ("rel", "abs", "lrate", "syn_threshold") if getattr(self, x) is not None
        ]
        self._check(0, 100, *given)
        self._check(0, 100, "abs")
        if self.sub_mean is not None:
            self._check(0, 1, "sub_mean")
        checks.whole("Path.delay", self.delay, 0, MAX_DELAY)
        if np.ndim(self.connectivity) == 0:
            self._check(1e-9, 1, "connectivity")
            return
        mask = to_host(checks.array("Path.connectivity", self.connectivity))
        if ((mask != 0) & (mask != 1)).any():
            raise ValueError("Path.connectivity must be a share, or a mask of only 0 and 1")
        vars(self)["connectivity"] = mask.astype(bool)
        self.connectivity.flags.writeable = False

    @property
    def name(self) -> str:
        return f"{self.sender}To{self.receiver}"


@dataclass(frozen=True, eq=False)
class Design:
    """All of a network that training does not change."""

    layers: tuple[Layer, ...]
    paths: tuple[Path, ...]
    params: NetworkParams
    seed: int
    codings: Mapping[str, Coding]  # of the layers whose patterns are not used as they are

    def __post_init__(self) -> None:
        checks.instance("params", self.params, NetworkParams)
        checks.whole("seed", self.seed, 0, 2**64 - 1)
        names = [checks.instance("Each of layers", x, Layer).name for x in self.layers]
        names += [checks.instance("Each of paths", x, Path).name for x in self.paths]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"Two layers or paths have the name {twice!r}")
        if not self.of_kind("input"):
            raise ValueError('A network needs at least one layer of kind "input"')
        for path in self.paths:
            sender, receiver = self.layer(path.sender), self.layer(path.receiver)
            if receiver.kind == "input":
                raise ValueError(
                    f"Path {path.name} leads into an input layer, which would ignore it"
                )
            if np.shape(path.connectivity) not in ((), (sender.size, receiver.size)):
                raise ValueError(
                    f"The mask of path {path.name} must have shape (senders, receivers), "
                    f"{sender.size, receiver.size}, got {path.connectivity.shape}"
                )
        for name, coding in self.codings.items():
            if coding.size != self.layer(name).size:
                raise ValueError(f"The coding of layer {name!r} does not fit its size")

    @cached_property
    def position(self) -> dict[str, int]:
        """Of each layer in the list."""
        return {layer.name: index for index, layer in enumerate(self.layers)}

    def layer(self, name: str) -> Layer:
        return self.layers[self.position[checks.known("layer", name, self.position)]]

    def of_kind(self, *kinds: str) -> list[Layer]:
        return [layer for layer in self.layers if layer.kind in kinds]

    def coding(self, layer: Layer) -> Coding:
        return self.codings.get(layer.name) or Coding(layer.shape)

    def is_back(self, path: Path) -> bool:
        """Does it lead to a layer that is earlier in the list?"""
        return self.position[path.receiver] < self.position[path.sender]

    def rel(self, path: Path) -> float:
        forward = self.position[path.receiver] > self.position[path.sender]
        return (1 if forward else 0.1) if path.rel is None else path.rel

    def scale(self, path: Path, synapses: int) -> float:
        """The factor on a path's summed weights: its share, over the senders expected to be on."""
        sender, total = self.layer(path.sender), 0.0
        for other in self.paths:
            total += self.rel(other) * (other.receiver == path.receiver)
        if not total or (self.is_back(path) and not self.params.feedback):
            return 0.0

        def expected(among: float) -> int:
            return max(1, math.floor(sender.nominal * among + 0.5))

        on, fan_in = expected(sender.size), max(1, synapses / self.layer(path.receiver).size)
        if fan_in < sender.size:
            on = min(expected(fan_in) + 2, math.floor(fan_in), on)
        return path.abs * self.rel(path) / total / on

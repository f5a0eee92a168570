"""The settings that hold for a whole network. The defaults are Axon's."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args, get_origin

from kinase_nb import checks
from kinase_nb.params import MINUS_MS, PLUS_MS, CascadeParams, RuleParams, _Params

BIN_MS = 10
_LONGEST = 10_000  # ms, of a phase or a wait


@dataclass(frozen=True)
class NetworkParams(_Params):
    """Each mechanism has a switch, or a strength that turns it off at 0; see docs/network.md."""

    minus_ms: int = MINUS_MS
    plus_ms: int = PLUS_MS
    batch: int = 1  # items that run side by side in a trial, and whose changes are summed

    lrate: float = 0.04
    lrate_decay: int = 0  # items over which the rate falls to lrate_floor; 0 keeps it constant
    lrate_floor: float = 0.05  # as a share of the rate
    hidden_learning: bool = True
    feedback: bool = True  # False silences the back paths, and leaves the others' scale as it is

    rule: RuleParams = dataclasses.field(default_factory=RuleParams)
    spike_cascade: CascadeParams = dataclasses.field(default_factory=lambda: CascadeParams(5))
    error: Literal["calcium", "spikes"] = "calcium"  # which cascade gives a hidden neuron's error
    credit: Literal["bins", "exact", "rates", "sender"] = "bins"
    credit_ms: int = 160
    trace_tau: float = 1  # trials over which credit is averaged
    ca_threshold: float = 0.1  # the least CaD at which a hidden neuron learns
    syn_threshold: float = 0  # the least Syn at which a synapse into one does

    hebbian: float = 0  # CPCA added to the change of synapses into hidden layers

    rlrate: bool = True
    rlrate_form: Literal["product", "sum"] = "product"  # Axon's, or the page's
    soft_bound: bool = True
    contrast: bool = True
    contrast_exponent: int = 6
    zero_sum: bool = False
    swt: bool = True
    swt_rate: float = 0.1
    swt_share: float = 0.5  # of the initial spread of weights
    high_mean_decay: float = 0.0008
    homeostasis: bool = True
    scaling_rate: float = 0.005
    target_rate: float = 0.02
    slow_every: int = 100  # items
    adapt_inhibition: bool = False

    eligibility: float = 0  # λ
    eligibility_tau: float = 4
    eligibility_per: Literal["cycle", "trial"] = "cycle"  # Axon's, or the page's

    peak_timing: bool = False
    peak_rises: int = 18
    peak_wait: int = 120  # ms
    peak_enable: int = 40
    peak_offset: int = 40

    decay: float = 0.2  # share of the soma's and the inhibition's state lost between trials
    long_decay: float = 0.6  # and of the dendrite's, NMDA's, GABA-B's and VGCC's
    nmda: float = 0.006
    magnesium: float = 1.4  # mM, for the NMDA current; that for calcium is in ``rule``
    vgcc: float = 0.02
    gabab: float = 0.015
    mahp: float = 0.05
    sahp: float = 0.05
    a_type: float = 0.1
    kna: float = 0.1

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            name, value = f"NetworkParams.{field.name}", getattr(self, field.name)
            if field.type is bool:
                checks.switch(name, value)
            elif field.type is int:
                checks.whole(name, value, 0)
            elif get_origin(field.type) is Literal:
                checks.choice(name, value, get_args(field.type))
        checks.instance("NetworkParams.rule", self.rule, RuleParams)
        checks.instance("NetworkParams.spike_cascade", self.spike_cascade, CascadeParams)
        self._check(0, 1, "lrate_floor", "swt_share", "swt_rate", "high_mean_decay", "kna")
        self._check(0, 1, "scaling_rate", "target_rate", "decay", "long_decay", "hebbian")
        self._check(0, 100, "lrate", "ca_threshold", "syn_threshold", "eligibility", "magnesium")
        self._check(0, 100, "nmda", "vgcc", "gabab", "mahp", "sahp", "a_type")
        self._check(1, 32, "contrast_exponent")
        self._check(1, checks.LARGEST, "batch", "slow_every", "trace_tau", "eligibility_tau")
        self._check(1, _LONGEST, "peak_rises", "peak_wait", "peak_enable")
        self._check(0, _LONGEST, "peak_offset")
        self._check(BIN_MS, _LONGEST, "minus_ms", "plus_ms", "credit_ms")
        for name in ("minus_ms", "plus_ms", "credit_ms"):
            if (value := getattr(self, name)) % BIN_MS:
                raise ValueError(f"NetworkParams.{name} must be a multiple of 10, got {value}")
        if self.peak_offset < self.peak_enable - 1:
            raise ValueError(
                f"NetworkParams.peak_offset must be at least peak_enable − 1, "
                f"{self.peak_enable - 1}, got {self.peak_offset}: the moment of learning would "
                "have passed when it is chosen, and hidden layers would not learn"
            )

    def replace(self, **changes: Any) -> Self:
        """A copy with these fields changed."""
        for name in changes:
            checks.known("network parameter", name, list(vars(self)))
        return super().replace(**changes) if changes else self

    @classmethod
    def ra25(cls, **changes: Any) -> Self:
        """The values that Axon uses for its ra25 task."""
        return cls(lrate=0.06, syn_threshold=0.1, magnesium=1.2, vgcc=0).replace(**changes)

    @property
    def trial_ms(self) -> int:
        return self.minus_ms + self.plus_ms

    @property
    def exponent(self) -> int:
        """The contrast exponent in force."""
        return self.contrast_exponent if self.contrast else 1

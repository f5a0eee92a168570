"""Parameter objects. Each is checked when it is made and cannot be changed; see ``replace``."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

from kinase_nb import checks

MINUS_MS = 150  # the prediction phase of a trial
PLUS_MS = 50  # the outcome phase
TRIAL_MS = MINUS_MS + PLUS_MS
# The rules that run on recordings and protocols, by name.
RULE_TITLES = {"kinase": "kinase", "stdp": "STDP", "hebb": "Hebb", "bcm": "BCM"}


@dataclass(frozen=True)
class _Params:
    def replace(self, **changes: Any) -> Self:
        """A copy with these fields changed."""
        return dataclasses.replace(self, **changes)

    def _check(self, low: float, high: float, *fields: str) -> None:
        for field in fields:
            checks.number(f"{type(self).__name__}.{field}", getattr(self, field), low, high)

    def _check_taus(self, *fields: str) -> None:
        for field in fields:
            checks.tau(f"{type(self).__name__}.{field}", getattr(self, field))


@dataclass(frozen=True)
class CascadeParams(_Params):
    """Time constants of the kinase cascade, in ms."""

    cam_tau: float = 2
    cap_tau: float = 40
    cad_tau: float = 40

    def __post_init__(self) -> None:
        self._check_taus("cam_tau", "cap_tau", "cad_tau")

    @property
    def taus(self) -> tuple[float, float, float]:
        """In the order of the stages."""
        return self.cam_tau, self.cap_tau, self.cad_tau


@dataclass(frozen=True)
class CreditParams(CascadeParams):
    """The synaptic credit: CaSyn in each neuron, and the cascade that their product drives.

    The defaults are those of Axon's regression experiment. ``page()`` gives the wiki's form.
    """

    cam_tau: float = 5
    casyn_tau: float = 30  # ms
    spike_gain: float = 8  # CaSyn follows spike_gain × spikes
    gain: float = 8  # CaM follows gain × the product of the two CaSyn

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_taus("casyn_tau")
        self._check(0, 1000, "spike_gain", "gain")

    @classmethod
    def page(cls, **changes: float) -> Self:
        """The wiki page's form: no gain on the product, and the kinase cascade's first stage."""
        return cls(gain=1, cam_tau=CascadeParams.cam_tau).replace(**changes)


@dataclass(frozen=True)
class CalciumParams(_Params):
    """The two sources of dendritic calcium, with Axon's values."""

    nmda_strength: float = 0.006
    nmda_tau: float = 100  # ms
    magnesium: float = 1.4  # mM
    vgcc_per_spike: float = 35
    vgcc_tau: float = 10  # ms
    divisor: float = 80

    def __post_init__(self) -> None:
        self._check_taus("nmda_tau", "vgcc_tau")
        self._check(0, 1000, "nmda_strength", "magnesium", "vgcc_per_spike")
        self._check(0.001, checks.LARGEST, "divisor")


@dataclass(frozen=True)
class STDPParams(_Params):
    """The size and the reach (in ms) of the two halves of the STDP window."""

    a_plus: float = 0.005
    a_minus: float = 0.00525
    tau_plus: float = 20
    tau_minus: float = 20

    def __post_init__(self) -> None:
        self._check(0, 1000, "a_plus", "a_minus")
        self._check(1, 1e6, "tau_plus", "tau_minus")


@dataclass(frozen=True)
class HebbParams(_Params):
    """Hebb and BCM on spikes, which first become rates in Hz."""

    rate_tau: float = 100  # ms, of the running average that gives the rate
    theta_hz: float | None = None  # BCM's threshold; None is each receiver's own ⟨y²⟩/⟨y⟩

    def __post_init__(self) -> None:
        self._check_taus("rate_tau")
        if self.theta_hz is not None:
            self._check(0, 1e6, "theta_hz")


@dataclass(frozen=True)
class RuleParams(_Params):
    """The whole rule: the receiver's calcium and cascade, and the synapse's credit."""

    calcium: CalciumParams = dataclasses.field(default_factory=CalciumParams)
    cascade: CascadeParams = dataclasses.field(default_factory=CascadeParams)
    credit: CreditParams = dataclasses.field(default_factory=CreditParams)

    def __post_init__(self) -> None:
        checks.instance("RuleParams.calcium", self.calcium, CalciumParams)
        checks.instance("RuleParams.cascade", self.cascade, CascadeParams)
        checks.instance("RuleParams.credit", self.credit, CreditParams)

    @classmethod
    def page(
        cls, cap_tau: float = CascadeParams.cap_tau, cad_tau: float = CascadeParams.cad_tau
    ) -> Self:
        """The wiki page's form, in which both cascades have the same time constants."""
        taus = {"cap_tau": cap_tau, "cad_tau": cad_tau}
        return cls(cascade=CascadeParams(**taus), credit=CreditParams.page(**taus))

"""Wiki page *Kinase algorithm*, "Synaptic activity credit assignment".

Syn is the CaD stage of ``cascade_step`` when ``coactivity`` drives it.
"""

from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value


def casyn_step(casyn: Value, spike: Value, spike_gain: Value, tau: Value) -> Value:
    """CaSyn: one neuron's fading record of its own spikes."""
    return integrate(casyn, spike_gain * spike, tau)


def coactivity(sender: Value, receiver: Value, gain: Value) -> Value:
    """SR: large only while the CaSyn of both neurons is."""
    return gain * sender * receiver

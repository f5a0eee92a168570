"""The wiki's equations, as plain Python. Every back end runs these very functions.

=========================  ==========================================================
``temporal``               the leaky integrator; fast minus slow
``calcium``                NMDA and VGCC calcium
``kinase``                 CaM, CaP and CaD; the error; the weight change
``credit``                 CaSyn and the synaptic product
``hebbian``                Hebb, Oja, CPCA, BCM, GeneRec and CHL
``stability``              contrast, soft bounds, zero-sum, RLRate, SWt, homeostasis
``eligibility``            the eligibility trace
``membrane``               a spiking neuron's voltages and firing rate
``channels``               its other ion channels
``inhibition``             a layer's pooled inhibition
``spikes``, ``threefry``   the two spike generators and their random numbers
=========================  ==========================================================

One step is 1 ms. A function takes the old state and returns the new one. It never branches on
the state or updates it in place, so it works alike on a number, a NumPy array, a SIMD vector and
a GPU thread's registers.

The equations are those of the CompCogNeuro wiki and of the Axon simulator; see LICENSE.
"""

from kinase_nb.equations.calcium import (
    calcium_flux,
    magnesium_block,
    nmda_calcium,
    nmda_current,
    nmda_step,
    total_calcium,
    vgcc_step,
)
from kinase_nb.equations.credit import casyn_step, coactivity
from kinase_nb.equations.eligibility import eligibility_factor, eligibility_step
from kinase_nb.equations.hebbian import (
    bcm,
    chl,
    cpca,
    generec,
    hebb,
    midpoint,
    neighbourhood,
    oja,
    threshold_step,
)
from kinase_nb.equations.kinase import cascade_step, kinase_error, weight_change
from kinase_nb.equations.stability import (
    activity_factor,
    contrast,
    difference_factor,
    linear_weight,
    soft_bound,
    structural_change,
    synaptic_scaling,
    target_step,
    zero_sum,
)
from kinase_nb.equations.temporal import fast_slow_step, integrate

__all__ = [
    "activity_factor",
    "bcm",
    "calcium_flux",
    "cascade_step",
    "casyn_step",
    "chl",
    "coactivity",
    "contrast",
    "cpca",
    "difference_factor",
    "eligibility_factor",
    "eligibility_step",
    "fast_slow_step",
    "generec",
    "hebb",
    "integrate",
    "kinase_error",
    "linear_weight",
    "magnesium_block",
    "midpoint",
    "neighbourhood",
    "nmda_calcium",
    "nmda_current",
    "nmda_step",
    "oja",
    "soft_bound",
    "structural_change",
    "synaptic_scaling",
    "target_step",
    "threshold_step",
    "total_calcium",
    "vgcc_step",
    "weight_change",
    "zero_sum",
]

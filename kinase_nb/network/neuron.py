"""Part of the kernel: what a neuron does in a cycle, and at the turns of a trial.

``s`` is the neuron's state (rows in ``variables``) and ``p`` its layer's settings (``columns``).
"""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles
from kinase_nb.equations.calcium import (
    nmda_calcium,
    nmda_current,
    nmda_step,
    total_calcium,
    vgcc_step,
)
from kinase_nb.equations.channels import (
    a_type_current,
    gabab_current,
    kna_step,
    mahp_current,
    sahp_current,
    vgcc_current,
)
from kinase_nb.equations.credit import casyn_step
from kinase_nb.equations.inhibition import fast_inhibition_step, inhibition, slow_inhibition_step
from kinase_nb.equations.kinase import cascade_step, kinase_error
from kinase_nb.equations.membrane import REST, activity_step, interval_step, membrane_step
from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value
from kinase_nb.network import columns as k
from kinase_nb.network import variables as v


def start_trial(s: Tiles, p: Array) -> None:
    """Some of the last trial fades. Calcium, adaptation and spikes in flight carry over."""
    soma, dendrite = 1 - p[k.DECAY], 1 - p[k.LONG_DECAY]
    s[v.CaDPrev] = s[v.CaD]
    s[v.Spike], s[v.GeExt], s[v.ISIAvg], s[v.ActInt] = 0.0, 0.0, -1.0, 0.0
    s[v.Ext], s[v.Clamped] = 0.0, 0.0
    s[v.Act] = soma * s[v.Act]
    s[v.Vm] = REST + soma * (s[v.Vm] - REST)
    s[v.VmDend] = REST + dendrite * (s[v.VmDend] - REST)
    s[v.GnmdaSyn] = dendrite * s[v.GnmdaSyn]
    s[v.GababM], s[v.GababX] = dendrite * s[v.GababM], dendrite * s[v.GababX]
    s[v.VgccM], s[v.VgccH] = dendrite * s[v.VgccM], dendrite * s[v.VgccH]
    s[v.FSi], s[v.SSi], s[v.SSf] = soma * s[v.FSi], soma * s[v.SSi], soma * s[v.SSf]


def clamp(s: Tiles, pattern: Value) -> None:
    """Let a pattern drive the neuron. A negative value leaves it free."""
    s[v.Ext], s[v.Clamped] = np.maximum(pattern, 0.0), np.float32(pattern >= 0)


def show_outcome(s: Tiles) -> None:
    """A target neuron's plus phase begins, and its rate is measured afresh."""
    given = s[v.Target] >= 0
    clamp(s, s[v.Target])
    s[v.ISI] = np.where(given, -1.0, s[v.ISI])
    s[v.ISIAvg] = np.where(given, -1.0, s[v.ISIAvg])
    s[v.ActInt] = np.where(given, 0.0, s[v.ActInt])


def end_trial(s: Tiles, p: Array) -> None:
    s[v.ActP] = s[v.ActInt]
    s[v.Gsahp] = sahp_current(s[v.SahpCa], p[k.SAHP])
    s[v.SahpCa] = integrate(s[v.SahpCa], s[v.CaD], 5.0)


def inhibit(s: Tiles, p: Array, clamped: Value, adapted: Value) -> None:
    """Every neuron keeps its own copy of the layer's inhibition, which spares a meeting."""
    fast = fast_inhibition_step(s[v.FSi], s[v.FFs], s[v.FBs], p[k.FEEDBACK])
    slow, facilitation = slow_inhibition_step(s[v.SSi], s[v.SSf], s[v.FBs])
    fast_gi, slow_gi = inhibition(fast, slow, s[v.GeExts], clamped, p[k.GI_GAIN])
    s[v.FSi], s[v.SSi], s[v.SSf] = fast, slow, facilitation
    s[v.FSGi], s[v.SSGi], s[v.Gi] = fast_gi, slow_gi, adapted * (fast_gi + slow_gi)


def open_channels(s: Tiles, p: Array) -> None:
    """The conductances, from the voltages and the spike of the cycle before."""
    raw, dendrite, spike = s[v.GeRaw], s[v.VmDend], s[v.Spike]
    s[v.GeSyn] = 0.8 * s[v.GeSyn] + raw
    s[v.GnmdaSyn] = nmda_step(s[v.GnmdaSyn], raw, p[k.NMDA_TAU])
    s[v.GnmdaLrn] = nmda_step(s[v.GnmdaLrn], raw, p[k.NMDA_TAU])
    s[v.Gnmda] = nmda_current(s[v.GnmdaSyn], dendrite, p[k.NMDA], p[k.MAGNESIUM])
    s[v.NmdaCa] = nmda_calcium(s[v.GnmdaLrn], dendrite, p[k.CA_NMDA], p[k.CA_MAGNESIUM])
    excitation = s[v.GeSyn] + s[v.Gnmda]
    if p[k.VGCC] > 0:
        s[v.Gvgcc], s[v.VgccM], s[v.VgccH] = vgcc_current(
            s[v.VgccM], s[v.VgccH], dendrite, p[k.VGCC]
        )
        excitation = excitation + s[v.Gvgcc]
    s[v.GeExt] = p[k.CLAMP_GE] * s[v.Ext]
    s[v.Ge] = np.where(s[v.Clamped] > 0, s[v.GeExt], excitation)

    s[v.Gmahp], s[v.MahpN] = mahp_current(s[v.MahpN], s[v.Vm], p[k.MAHP])
    s[v.Gak] = a_type_current(dendrite, p[k.A_TYPE])
    s[v.GknaMed] = kna_step(s[v.GknaMed], spike, p[k.KNA], 50.0, 200.0)
    s[v.GknaSlow] = kna_step(s[v.GknaSlow], spike, p[k.KNA], 1000.0, 1000.0)
    s[v.GgabaB], s[v.GababM], s[v.GababX] = gabab_current(
        s[v.GababM], s[v.GababX], s[v.Gi], dendrite, p[k.GABAB]
    )
    s[v.Gk] = s[v.Gmahp] + s[v.Gsahp] + s[v.Gak] + s[v.GknaMed] + s[v.GknaSlow] + s[v.GgabaB]


def fire(s: Tiles, p: Array, act_tau: Value) -> None:
    """The voltages, the spike and the rate."""
    gk = s[v.Gi] + s[v.Gk]
    gk_dendrite = gk + p[k.DENDRITE_GI] * s[v.SSGi]
    s[v.Vm], s[v.VmDend] = membrane_step(
        s[v.Vm], s[v.VmDend], s[v.Ge], gk, gk_dendrite, s[v.ISI], p[k.REFRACTORY]
    )
    s[v.Spike] = np.float32(s[v.Vm] >= s[v.Threshold])
    s[v.ISI], s[v.ISIAvg] = interval_step(s[v.ISI], s[v.ISIAvg], s[v.Spike])
    s[v.Act] = activity_step(s[v.Act], s[v.ISIAvg])
    s[v.ActInt] = integrate(s[v.ActInt], s[v.Act], act_tau)


def follow_calcium(s: Tiles, p: Array) -> None:
    """The two cascades, and the trace for credit."""
    spike = s[v.Spike]
    s[v.CaM], s[v.CaP], s[v.CaD] = cascade_step(
        s[v.CaM], s[v.CaP], s[v.CaD], 8 * spike, p[k.CAM_TAU], p[k.CAP_TAU], p[k.CAD_TAU]
    )
    s[v.CaSyn] = casyn_step(s[v.CaSyn], spike, p[k.SPIKE_GAIN], p[k.CASYN_TAU])
    s[v.VgccCaInt] = vgcc_step(s[v.VgccCaInt], spike, p[k.CA_PER_SPIKE], p[k.VGCC_TAU])
    s[v.LearnCa] = total_calcium(s[v.NmdaCa], s[v.VgccCaInt], p[k.CA_DIVISOR])
    cam_tau, cap_tau, cad_tau = p[k.LEARN_CAM_TAU], p[k.LEARN_CAP_TAU], p[k.LEARN_CAD_TAU]
    s[v.LearnCaM], s[v.LearnCaP], s[v.LearnCaD] = cascade_step(
        s[v.LearnCaM], s[v.LearnCaP], s[v.LearnCaD], s[v.LearnCa], cam_tau, cap_tau, cad_tau
    )
    s[v.CaDiff] = kinase_error(s[v.LearnCaP], s[v.LearnCaD])

"""Every variable of a neuron, by Axon's name. Each name stands for its row in the state arrays."""

MEANINGS: dict[str, str] = {}
PER_ITEM: dict[str, int] = {}  # one copy for each item of a batch
SHARED: dict[str, int] = {}
STARTS: dict[str, float] = {}
OF_SYNAPSES: dict[str, str] = {
    "Wt": "the weight that spikes see, SWt × contrast(LWt)",
    "LWt": "the linear weight, which learns",
    "SWt": "the slow, structural weight; 0 where there is no synapse",
    "DSWt": "the changes summed since SWt last moved",
    "DWt": "the last trial's change of LWt",
    "Syn": "the last trial's credit; into a target layer, its CaP − CaD",
    "Tr": "the running mean of Syn over trials",
}
Wt, LWt, SWt, DSWt = range(4)  # planes of the array of synapses
Syn, Tr = range(2)  # planes of the array of credits

NEVER = -2.0  # a LearnNow that no cycle matches


def _add(name: str, meaning: str, start: float = 0, rows: dict[str, int] = PER_ITEM) -> int:
    MEANINGS[name], STARTS[name], rows[name] = meaning, start, len(rows)
    return rows[name]


Vm = _add("Vm", "voltage of the soma, mV", -70)
VmDend = _add("VmDend", "voltage of the dendrite, mV", -70)
Threshold = _add("Threshold", "the Vm that counts as a spike, mV", -10)
Spike = _add("Spike", "1 in the cycle of a spike")
ISI = _add("ISI", "ms since the last spike; −1 for none", -1)
ISIAvg = _add("ISIAvg", "mean interval between spikes, ms; negative for none", -1)
Act = _add("Act", "firing rate, where 1 is 180 Hz")
ActInt = _add("ActInt", "Act, smoothed")

Clamped = _add("Clamped", "1 while a pattern drives the neuron")
Ext = _add("Ext", "the pattern value that drives it")
GeExt = _add("GeExt", "conductance from that value")
GeRaw = _add("GeRaw", "excitation arriving in this cycle")
GeSyn = _add("GeSyn", "AMPA conductance")
Ge = _add("Ge", "total excitatory conductance")
Gi = _add("Gi", "the layer's inhibitory conductance")
Gk = _add("Gk", "total potassium conductance")
GnmdaSyn = _add("GnmdaSyn", "glutamate bound to NMDA receptors, for the current")
Gnmda = _add("Gnmda", "NMDA conductance")
GababM = _add("GababM", "GABA-B, second stage")
GababX = _add("GababX", "GABA-B, first stage")
GgabaB = _add("GgabaB", "GABA-B conductance")
MahpN = _add("MahpN", "gate of the medium after-hyperpolarisation")
Gmahp = _add("Gmahp", "its conductance")
Gsahp = _add("Gsahp", "conductance of the slow after-hyperpolarisation")
Gak = _add("Gak", "A-type potassium conductance")
GknaMed = _add("GknaMed", "sodium-gated potassium conductance, medium")
GknaSlow = _add("GknaSlow", "sodium-gated potassium conductance, slow")

FFs = _add("FFs", "the layer's mean GeRaw")
FBs = _add("FBs", "share of the layer that fired in the cycle before")
GeExts = _add("GeExts", "the layer's mean GeExt in the cycle before")
FSi = _add("FSi", "state of the layer's fast inhibition")
SSi = _add("SSi", "state of the layer's slow inhibition")
SSf = _add("SSf", "facilitation of the slow inhibition")
FSGi = _add("FSGi", "fast inhibitory conductance")
SSGi = _add("SSGi", "slow inhibitory conductance")

CaM = _add("CaM", "spike-driven cascade, first stage")
CaP = _add("CaP", "spike-driven cascade, fast kinase")
CaD = _add("CaD", "spike-driven cascade, slow kinase")
CaDPrev = _add("CaDPrev", "CaD at the end of the trial before")
CaSyn = _add("CaSyn", "the trace of spikes that credit is made of")
GnmdaLrn = _add("GnmdaLrn", "glutamate bound to NMDA receptors, for calcium")
NmdaCa = _add("NmdaCa", "calcium through NMDA channels")
VgccCaInt = _add("VgccCaInt", "calcium through voltage-gated channels")
LearnCa = _add("LearnCa", "the page's Ca: both sources together")
LearnCaM = _add("LearnCaM", "the page's CaM")
LearnCaP = _add("LearnCaP", "the page's CaP")
LearnCaD = _add("LearnCaD", "the page's CaD")
CaDiff = _add("CaDiff", "the error, LearnCaP − LearnCaD")
ETrace = _add("ETrace", "eligibility trace")
RLRate = _add("RLRate", "the neuron's own factor on the learning rate", 1)
Lrn = _add("Lrn", "the error times RLRate and the eligibility factor")

VgccM = _add("VgccM", "opening gate of the L-type calcium channel")
VgccH = _add("VgccH", "its closing gate")
Gvgcc = _add("Gvgcc", "its conductance")
SahpCa = _add("SahpCa", "CaD averaged over trials, which opens Gsahp")
Target = _add("Target", "the pattern value of the plus phase; negative if none is given", -1)
ActM = _add("ActM", "ActInt at the end of the minus phase: the prediction")
ActP = _add("ActP", "ActInt at the end of the plus phase: the outcome")
ActLateM = _add("ActLateM", "Act before the last cycle of the minus phase")
ActLateP = _add("ActLateP", "Act before the last cycle of the plus phase")
Learns = _add("Learns", "1 if the neuron's synapses could change at the end of the last trial")
LrnUsed = _add("LrnUsed", "the factor on their credit in that change")

GaM = _add("GaM", "peak timing: Ge + Gi, smoothed")
GaP = _add("GaP", "peak timing: its fast average")
GaD = _add("GaD", "peak timing: its slow average")
TimeDiff = _add("TimeDiff", "peak timing: |GaP − GaD|, smoothed")
TimePeak = _add("TimePeak", "peak timing: TimeDiff when last compared")
PeakUps = _add("PeakUps", "peak timing: rises of TimeDiff in a row")
PeakAt = _add("PeakAt", "peak timing: the last rise, in ms from this trial's start")
LearnNow = _add("LearnNow", "peak timing: when to learn, likewise; negative for never", NEVER)

TrgAvg = _add("TrgAvg", "target for the neuron's activity, relative to the layer's", 0, SHARED)
ActAvg = _add("ActAvg", "ActM averaged over about 20 items", 0, SHARED)
DTrgAvg = _add("DTrgAvg", "change of TrgAvg that is due", 0, SHARED)
AvgDif = _add("AvgDif", "relative ActAvg minus TrgAvg, at the last slow step", 0, SHARED)
GiMult = _add("GiMult", "the layer's adapted factor on inhibition", 1, SHARED)
ActMAvg = _add("ActMAvg", "the layer's activity, averaged over about 20 trials", 0, SHARED)
ActMLast = _add("ActMLast", "the layer's activity in the last minus phase", 0, SHARED)
Number = _add("Number", "the neuron's place in its layer, from 1", 0, SHARED)

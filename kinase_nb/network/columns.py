"""The columns of the small tables through which the kernel gets a network's shape and settings.

A GPU kernel takes only arrays and numbers, so there are no records.
"""

# The values of KIND, CREDIT and RLRATE.
INPUT, HIDDEN, TARGET = range(3)
BINS, EXACT, RATES, SENDER = range(4)
PRODUCT, SUM, CONSTANT = range(3)

# plan: whole numbers for the launch
(
    START,  # the first cycle to run, counted from the network's birth
    CYCLES,
    MINUS,  # cycles in the minus phase
    LENGTH,  # and in a trial
    ITEMS,
    TILES,
    WIDTH,  # neurons in a tile
    COPIES,  # teams that share one network's weights
    LEARNS,
    KEEPS_CHANGES,
    KEEPS_CREDITS,
    BIN,  # cycles in a bin of CaSyn
    # After its variables, a neuron's rows hold four runs. The first two are rings, of 2ⁿ rows.
    FLIGHT_ROW,  # input that is on its way
    FLIGHT_MASK,
    BIN_ROW,  # bins of CaSyn
    BIN_MASK,
    SNAP_ROW,  # peak timing's snapshots of Lrn
    SNAPS,
    WORTH_ROW,  # what each of a sender's bins is worth to this receiver, newest first
) = PLAN = range(19)

# places: a row for each item and tile. The first four describe its layer, or a path's sender.
FIRST, STOP, SIZE, KIND, LAYER, FIRST_PATH, STOP_PATH, PATTERN, ITEM, TILE = range(10)

# paths: a row for each, in the order of their receivers
ROW, DELAY = 4, 5  # ROW is where its synapses begin

# path_settings: a row for each network and path
SCALE, LRATE, SYN_THRESHOLD, SUB_MEAN = range(4)

# sums: a row for each team, item and tile
SUM_GE, SUM_SPIKES, SUM_EXT, MAX_CAD, SUM_DTRG, SUM_ACT = SUMS = range(6)

# probes: for each tape, the number of variables, each tile's slot or −1, and the variables
EVERY_CYCLE, EVERY_TRIAL = range(2)

# settings: a row for each network and layer
(
    GI_GAIN,
    FEEDBACK,
    DENDRITE_GI,
    CLAMP_GE,
    REFRACTORY,
    NMDA,
    MAGNESIUM,
    VGCC,
    GABAB,
    MAHP,
    SAHP,
    A_TYPE,
    KNA,
    DECAY,
    LONG_DECAY,
    CA_NMDA,
    NMDA_TAU,
    CA_MAGNESIUM,
    CA_PER_SPIKE,
    VGCC_TAU,
    CA_DIVISOR,
    LEARN_CAM_TAU,
    LEARN_CAP_TAU,
    LEARN_CAD_TAU,
    CAM_TAU,
    CAP_TAU,
    CAD_TAU,
    SYN_CAM_TAU,
    SYN_CAP_TAU,
    SYN_CAD_TAU,
    CASYN_TAU,
    SPIKE_GAIN,
    SYN_GAIN,
    CREDIT,
    WINDOW,  # ms over which a hidden neuron's credit is averaged
    SPAN,  # bins that credit looks back
    TRACE_TAU,
    CA_THRESHOLD,
    SPIKE_ERROR,
    RLRATE,
    ELIGIBILITY,
    ELIGIBILITY_TAU,
    ONCE_A_TRIAL,
    PEAK_TIMED,
    PEAK_RISES,
    PEAK_LOCK,  # ms from the peak until the search goes on
    PEAK_DELAY,  # ms from the peak to the moment of learning
    HEBBIAN,
    SOFT_BOUND,
    CONTRAST,
    TARGET_RATE,
) = SETTINGS = range(51)

"""The rows and columns of the arrays that the two kernels here work on."""

# One layer of units (layer_kernel)

# A unit's rows. Its weights follow them, and then as many rows of scratch.
(
    NUMBER,  # from 1; 0 in a spare lane
    GRID_ROW,
    GRID_COLUMN,
    THRESHOLD,
    USAGE,  # how often it has lately won
    POWER,  # mean square length of its recent changes
    DOUBLINGS,  # its true weights are the stored ones × 2 to this power
    NET,
    ACTIVITY,
    WEIGHTS,
) = range(10)

HEBB, OJA, CPCA, BCM, OWN = range(5)  # values of RULE
LINEAR, RECTIFIED, HARD, SOFT, MAP, GIVEN = range(6)  # of RESPONSE
ALONE, IN_ORDER, TOGETHER = range(3)  # of SHARING: whose part of the input is taken away first

(
    START,
    STEPS,
    HORIZON,  # steps over which the rate and the width fall
    RECORD_EVERY,
    TILES,
    INPUTS,
    RULE,
    RESPONSE,
    SHARING,
    BY_DISTANCE,
    ADAPTIVE,
    GRID_COLUMNS,
    ACROSS,
) = PLAN = range(13)

# A row for each run. A FALL is the logarithm of the last value over the first.
RATE, RATE_FALL, WIDTH, WIDTH_FALL, WINNERS, SHARPNESS, FAIRNESS, TAU = SETTINGS = range(8)

# A rate network (rate_kernel)

PLUS, MINUS, DELTA, BACK, BIAS, PLACE = UNIT = range(6)  # a unit's rows
DELTA_RULE, BACKPROP, GENEREC, MIDPOINT, CHL = range(5)
FIRST, STOP, SIZE, ROW, SLOT = range(5)  # a row for each layer
EPOCHS, PATTERNS, LAYERS, LANES, METHOD, ROUNDS, RELU, INHIBITED, LEARNS, BACKWARD = range(10)
LRATE, HEBBIAN, FEEDBACK = range(3)  # a row for each run
SQUARED_ERROR, ERR, ACCURACY = range(3)  # a row for each run and epoch

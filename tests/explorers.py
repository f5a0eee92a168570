"""The explorers, and where their controls can stand. The benchmarks use this too."""

from kinase_nb import widgets

NAMES = [name for name in widgets.__all__ if name not in ("Explorer", "show_source")]
OF_FILES = ["spike_file", "plasticity", "compare_rules", "protocol_predictions", "classify_table"]
SLOW = ["rate_sweep", "compare", "feedback_demo", "hebbian_share", "network_lab"]
SLOW += ["learning_map", "device_speeds"]
INSTANT = [x for x in NAMES if x not in SLOW + OF_FILES]


def stops(control):
    """Both ends of a slider, or every option of a menu."""
    if hasattr(control, "min"):
        return [control.min, control.max]
    options = getattr(control, "options", ())  # a box for a path has none
    return [option[1] if isinstance(option, tuple) else option for option in options]

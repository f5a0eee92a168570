"""What a user waits for in a new process."""

import os
import statistics
import tempfile

from benchmarks.timing import header, in_new_process, row, show

FIRST_CALLS = {
    "import kinase_nb": "",
    "temporal_derivative()": "kn.temporal_derivative()",
    "credit, 1,000 × 1,000": "import numpy as np; x = np.eye(200, 1000); kn.credit(x, x)",
    "rate_sweep()": "kn.rate_sweep(progress=False)",
    "kinase-nb doctor": "from kinase_nb.doctor import report; report()",
}


def main():
    header("New process, import included", "First time ever", "Later", "Peak memory")
    for label, call in FIRST_CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            env, code = os.environ | {"NUMBA_CACHE_DIR": cache}, f"import kinase_nb as kn; {call}"
            (first, peak), *later = (in_new_process(code, env) for _ in range(4))
        row(label, show(first), show(statistics.median(s for s, _ in later)), f"{peak:.0f} MB")

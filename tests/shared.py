"""Other people's sample files, which are not in the repository."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("KINASE_NB_SHARED", "")) / "samples"
needed = pytest.mark.skipif(
    "KINASE_NB_SHARED" not in os.environ, reason="KINASE_NB_SHARED names no folder of samples"
)

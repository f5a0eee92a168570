"""Compile every kernel for an H100, with CuPy's own translator and NVRTC. No GPU is needed."""

import io
import os
import re
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import kinase_nb as kn
from kinase_nb import doctor
from tests import kernels
from tests.test_rules import every_operation

if not os.environ.get("KINASE_NB_TEST_ALL"):
    pytest.importorskip("cupy", reason='needs pip install ".[cuda-compile]"')


@pytest.fixture(scope="module", params=["float32", "float64"])
def launches(request):
    return request.param, kernels.launched(request.param)


def to_cuda(entry, args, over_2_gb=False):
    """What a launch with these arguments does first; see cupyx.jit._interface."""
    from cupyx.jit import _compile, _cuda_typerules, _cuda_types

    types = [
        _cuda_types.CArray(x.dtype, x.ndim, x.flags.c_contiguous, not over_2_gb)
        if isinstance(x, np.ndarray)
        else _cuda_typerules.get_ctype_from_scalar("cuda", x)
        for x in args
    ]
    attributes = ['extern "C"', "__global__"]
    # CuPy would ask the card for these two.
    with mock.patch.multiple("cupy._core", _full_mask=lambda: 2**32 - 1, _get_warpsize=lambda: 32):
        return _compile.transpile(entry._func, attributes, "cuda", types, _cuda_types.void)


def build(source):
    """Returns the assembler's report."""
    import cupy
    from cuda.core import Program, ProgramOptions
    from cuda.pathfinder import find_nvidia_header_directory

    headers = Path(cupy.__file__).parent / "_core" / "include"
    folders = headers, headers / "cupy/_cccl/libcudacxx", find_nvidia_header_directory("cudart")
    options = ProgramOptions(
        arch="sm_90",
        std="c++17",
        device_as_default_execution_space=True,
        define_macro="CUPY_JIT_MODE",
        include_path=[str(folder) for folder in folders],
        ptxas_options="-v",
        no_cache=True,  # a cached build has no report
    )
    log = io.StringIO()
    Program("#include <cupy/carray.cuh>\n" + source, "c++", options).compile("cubin", logs=log)
    return log.getvalue()


@pytest.mark.parametrize("kernel", sorted(kernels.defined(), key=repr), ids=lambda k: k.__name__)
def test_kernel_compiles_for_sm_90_with_its_state_in_registers(kernel, launches):
    from kinase_nb.backends.cupy_backend import entry_point

    dtype, calls = launches
    source = to_cuda(entry_point(kernel), (np.int64(1), *calls[kernel])).code
    report = build(source)
    assert "sm_90" in report
    assert set(re.findall(r"(\d+) bytes (?:stack frame|spill)", report)) == {"0"}, report
    if dtype == "float32" and kernel.__name__ != "sweep_kernel":  # its sums are float64
        assert "double" not in source
    print(kernel.__name__, dtype, re.search(r"Used \d+ registers", report)[0])


def own_rule(backend, dtype):
    kn.rules.Custom(every_operation, n_steps=1, backend=backend).fit(np.eye(3))


def wide_unit(backend, dtype):
    kn.rules.Oja(n_steps=1, backend=backend).fit(np.eye(64))


JOBS = {x: doctor.jobs()[x] for x in (*doctor.TEAM_JOBS, "plasticity")}
JOBS |= {"own rule": own_rule, "wide": wide_unit}
CASES = [("Network", True, "float32"), ("plasticity", False, "float64")]


@pytest.mark.parametrize(
    ("job", "whole_grid", "dtype"), [*CASES, *((x, False, "float32") for x in JOBS)]
)
def test_team_kernel_compiles_for_sm_90(job, whole_grid, dtype):
    from kinase_nb.backends.cupy_backend import team_entry_point

    kernel, tiled, plain = kernels.team_launch(JOBS[job], dtype)
    args = np.int64(0), np.int64(1), *(np.moveaxis(x, -1, 0) for x in tiled), *plain
    # The larger cases also get CuPy's 64-bit indices, which take more registers.
    large = (job, whole_grid, dtype) in CASES
    result = to_cuda(team_entry_point(kernel, len(tiled), whole_grid), args, large)
    report = build(result.code)
    assert result.enable_cooperative_groups == whole_grid
    assert set(re.findall(r"(\d+) bytes (?:stack frame|spill)", report)) == {"0"}, report
    assert ("double" in result.code) == (dtype == "float64")
    print(re.search(r"Used \d+ registers", report)[0])

import os

import headrace as hr
import ml_dtypes
import numpy as np
import pytest

from tests.support.python import run_python


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("float64", "float64"),
        (np.float16, "float16"),
        (np.dtype("float32"), "float32"),
        (float, "float64"),
        (ml_dtypes.bfloat16, "bfloat16"),
    ],
)
def test_default_dtype_takes_every_spelling(given, name):
    hr.set_default_dtype(given)
    assert hr.get_default_dtype() == name


@pytest.mark.parametrize("given", ["int32", "Float32", np.dtype(">f4"), 3])
def test_default_dtype_refuses_all_but_the_floats(given):
    with pytest.raises(ValueError, match="dtype"):
        hr.set_default_dtype(given)
    assert hr.get_default_dtype() == "float32"


def test_threads():
    hr.set_num_threads(np.int64(3))
    assert hr.get_num_threads() == 3
    for wrong in (0, -1, 1.5, 2**70):
        with pytest.raises(ValueError, match="threads"):
            hr.set_num_threads(wrong)


def test_buffer_pool_limit():
    before = hr.get_buffer_pool_limit()
    hr.set_buffer_pool_limit(1000)
    assert hr.get_buffer_pool_limit() == 1000
    with pytest.raises(ValueError, match="at least 0"):
        hr.set_buffer_pool_limit(-1)
    hr.set_buffer_pool_limit(before)


def test_simd_target_can_be_forced_and_restored(simd_target):
    assert hr.get_simd_target() == simd_target
    hr.set_simd_target(None)
    assert hr.get_simd_target() == hr.available_simd_targets()[0]
    with pytest.raises(ValueError, match="not available"):
        hr.set_simd_target("mmx")


def test_environment_forces_the_simd_target():
    worst = hr.available_simd_targets()[-1]
    program = "import headrace; print(headrace.get_simd_target())"
    assert run_python(program, env=os.environ | {"HEADRACE_SIMD": worst}).strip() == worst


def test_import_loads_no_optional_package():
    program = "import sys, headrace; print({'torch', 'ml_dtypes', 'PIL'} & set(sys.modules))"
    assert run_python(program).strip() == "set()"

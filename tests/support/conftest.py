"""The fixtures of every Python test."""

import os
from pathlib import Path

import headrace as hr
import pytest


@pytest.fixture(scope="session")
def data_path():
    """Finds a public test file. A missing one skips the test, but fails it in CI."""

    def find(relative):
        path = Path(os.environ.get("HEADRACE_TEST_DATA", "../shared/data"), relative)
        if not path.exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing")
        return path

    return find


@pytest.fixture(params=hr.available_simd_targets())
def simd_target(request):
    """Runs the test once on each target that the CPU has."""
    hr.set_simd_target(request.param)
    return request.param


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["HEADRACE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _restore_settings():
    dtype, threads, target = hr.get_default_dtype(), hr.get_num_threads(), hr.get_simd_target()
    hr._core.forget_warnings()
    yield
    hr.set_default_dtype(dtype)
    hr.set_num_threads(threads)
    hr.set_simd_target(target)

"""What every operator shares: its signature, and how arrays come in and leave."""

import array
import gc
import inspect
import os
import pickle
import weakref

import headrace as hr
import ml_dtypes
import numpy as np
import pytest
from headrace import _core

from tests.support.python import assert_same_bits, run_python

DTYPES = [*map(np.dtype, "?bBhHiIlLqQefdFD"), np.dtype(ml_dtypes.bfloat16)]
GRID = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


class OnlyDLPack:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self):
        return self.values.__dlpack__()


@pytest.mark.parametrize("op", _core.describe_operators(), ids=lambda op: op.name)
def test_signature_and_help_follow_the_declaration(op):
    function = getattr(hr, op.name)
    parameters = inspect.signature(function).parameters
    assert list(parameters) == ["x", *(param.name for param in op.params), "out"]
    for param in op.params:
        default = inspect.Parameter.empty if param.required else param.default
        assert parameters[param.name].default == default
        assert f"\n{param.name} : " in function.__doc__
    assert function.__doc__.startswith(op.summary)
    assert pickle.loads(pickle.dumps(function)) is function


def test_help_prints_in_an_ascii_locale():
    program = (
        "import headrace as hr; [help(getattr(hr, name)) for name in dir(hr) if name[0] != '_']"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii:strict", "PYTHONUTF8": "0"}
    assert "transpose(x, " in run_python(program, env=env)


@pytest.mark.parametrize("dtype", DTYPES, ids=lambda dtype: dtype.char)
def test_every_dtype_crosses_both_ways(dtype):
    x = GRID.astype(dtype)
    assert_same_bits(hr.transpose(x), x.T)


@pytest.mark.parametrize(
    "x",
    [
        GRID[::-1, :, ::2],
        np.asfortranarray(GRID),
        np.broadcast_to(GRID[0, 0], (5, 4)),
        np.frombuffer(bytes(range(49)), np.int32, offset=1).reshape(3, 4),
        np.zeros((0, 3)),
        np.array(7),
        np.float32(1.5),
        [[1, 2], [3, 4]],
        2.5,
        array.array("h", [1, 2, 3]),
        memoryview(GRID),
    ],
)
def test_takes_what_numpy_takes(x):
    result = hr.transpose(x)
    assert type(result) is np.ndarray
    assert result.flags.writeable and result.flags.c_contiguous
    assert_same_bits(result, np.transpose(x))


def test_bytes_are_uint8():
    assert_same_bits(hr.transpose(b"ab"), np.uint8([97, 98]))


def test_swapped_bytes_keep_their_values():
    assert_same_bits(hr.transpose(GRID.astype(">f4")), GRID.T)


@pytest.mark.parametrize("producer", [OnlyDLPack, OldDLPack])
def test_dlpack_is_shared_and_then_released(producer):
    x = GRID.copy()[:, ::-1, ::2]
    assert_same_bits(hr.transpose(producer(x)), x.T)
    out = np.empty(x.T.shape, x.dtype)
    hr.transpose(x, out=producer(out))
    assert_same_bits(out, x.T)
    watch = weakref.ref(out)
    del out
    assert watch() is None


@pytest.mark.parametrize("x", [np.array(["a"]), np.array([None]), np.zeros(1, "M8[s]"), None])
def test_other_dtypes_are_refused_by_name(x):
    with pytest.raises(TypeError, match=r"transpose: x: an array of dtype .* is not supported"):
        hr.transpose(x)


@pytest.mark.parametrize(
    "axes", [[2, 0, 1], (2, 0, 1), np.array([2, 0, 1]), (np.int8(2), 0, 1), range(-1, 2)]
)
def test_a_list_has_many_spellings(axes):
    assert_same_bits(hr.transpose(x=GRID, axes=axes), GRID.transpose(2, 0, 1))


def test_out_is_filled_and_returned():
    out = np.empty((4, 3, 2), np.float32)
    assert hr.transpose(GRID, out=out) is out
    assert_same_bits(out, GRID.T)


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.empty((4, 3, 2)), "but the result is float32"),
        (np.empty((4, 3, 2), ">f4"), "dtype >f4"),
        (np.empty((2, 3, 4), np.float32).T, "not contiguous"),
        (np.frombuffer(bytes(96), np.float32).reshape(4, 3, 2), "read-only"),
        (OnlyDLPack(np.frombuffer(bytes(96), np.float32).reshape(4, 3, 2)), "read-only"),
        (GRID.reshape(4, 3, 2), "overlaps"),
        (GRID.T.tolist(), "expected an array, found list"),
    ],
)
def test_an_out_that_would_lose_the_result_is_refused(out, message):
    with pytest.raises(ValueError, match=message):
        hr.transpose(GRID, out=out)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hr.cast(), "cast: x is required"),
        (lambda: hr.cast(GRID), "cast: dtype is required"),
        (lambda: hr.cast(GRID, "int8", x=GRID), "x is given twice"),
        (lambda: hr.cast(GRID, "int8", dtype="int8"), "dtype is given twice"),
        (lambda: hr.cast(GRID, "int8", order="C"), "unknown parameter 'order'"),
        (lambda: hr.cast(GRID, "int8", 1, 2, 3), "positional arguments"),
        (lambda: hr.cast(GRID, object()), "cast: dtype: an object of type object"),
    ],
)
def test_a_call_that_does_not_fit_is_a_type_error_too(call, message):
    with pytest.raises(TypeError, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)


def test_a_wrong_value_is_a_plain_value_error():
    with pytest.raises(ValueError, match=r"^transpose: ") as caught:
        hr.transpose(GRID, (0, 0, 1))
    assert type(caught.value) is ValueError


def test_a_list_that_holds_itself_is_refused():
    axes = []
    axes.append(axes)
    with pytest.raises(ValueError, match="nested too deeply"):
        hr.transpose(GRID, axes)


def test_a_result_too_large_is_a_memory_error():
    with pytest.raises(MemoryError):
        hr.cast(np.broadcast_to(np.uint8(0), 2**55), "float64")


def test_a_call_keeps_no_reference():
    x, axes = GRID.copy(), np.array([2, 0, 1])
    watched = [weakref.ref(x), weakref.ref(axes)]
    result = hr.transpose(x, axes)
    del x, axes
    gc.collect()
    assert [watch() for watch in watched] == [None, None]
    assert_same_bits(result, GRID.transpose(2, 0, 1))


def test_bfloat16_without_ml_dtypes_says_what_to_install():
    program = """
        import sys, headrace
        sys.modules["ml_dtypes"] = None
        try:
            headrace.cast([1.0], "bfloat16")
        except ImportError as error:
            print(error)
    """
    assert "needs the ml_dtypes package" in run_python(program)


def test_exit_while_a_daemon_thread_is_in_an_operator():
    run_python("""
        import threading, time, numpy, headrace
        def work():
            while True:
                headrace.transpose(numpy.ones((300, 300)))
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
    """)


def test_a_call_never_gets_the_arguments_of_the_one_before():
    def check(*args, **keywords):
        for _ in range(2):
            assert_same_bits(
                hr.percentile(GRID, *args, **keywords), np.percentile(GRID, *args, **keywords)
            )

    check(1, 0)
    check(1, 1)
    check(1)
    check(1, axis=1)
    check(1, keepdims=1)
    check((1, 2), (0, 1))
    check((1, 2), (0, 2))
    check((1, 2, 3), (0, 2))
    for level in range(300, 310):  # Each new float may take the address of the last.
        check(level / 10)
    for levels in ([10, 20], np.array([10.0, 20.0])):
        for q in (levels, (levels,)):
            check(q)
            levels[0] += 5
            check(q)


def test_a_repeated_call_takes_its_own_input_and_fails_as_the_first_did():
    assert hr.squeeze(GRID[:1], 0).shape == (3, 4)
    for _ in range(2):
        with pytest.raises(ValueError, match="axis 0 has size 2"):
            hr.squeeze(GRID, 0)
        with pytest.raises(hr.ArgumentError, match="axes"):
            hr.squeeze(GRID, axes=0)
    assert hr.squeeze(GRID[0, :1], 0).shape == (4,)

"""The readers, against files that Python and NumPy write."""

import pickle
import pickletools

import headrace as hr
import numpy as np
import pytest

from tests.support.python import assert_same_bits


def everything(dataset):
    return next(iter(hr.Loader(dataset, batch_size=len(dataset))))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_cifar_pickled_again_by_python_3(tmp_path, protocol):
    data = np.random.default_rng(0).integers(0, 256, (3, 3072), np.uint8)
    images, labels = data.reshape(3, 3, 32, 32), [9, 0, 4]
    for batch in [
        {b"data": data, b"labels": labels, b"batch_label": b"", b"filenames": [b"\xe9"] * 3},
        {
            "labels": np.array(labels),
            "data": np.asfortranarray(data),
            "note": ("\u20ac\n", 1.5, None),
        },
        {"data": images.transpose(0, 2, 3, 1).copy(), "labels": list(np.array(labels, np.int32))},
    ]:
        written = pickle.dumps(batch, protocol)
        for content in (written, pickletools.optimize(written)):
            (tmp_path / "test_batch").write_bytes(content)
            x, y = everything(hr.datasets.Cifar10(tmp_path, mode="test", dtype="uint8"))
            assert_same_bits(x, images)
            assert y.tolist() == labels


@pytest.mark.parametrize("number_format", ["%.6f", "%.18e", "%g", "%.17g"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_table_has_the_bits_of_loadtxt(tmp_path, number_format, dtype):
    path = tmp_path / "table.txt"
    np.savetxt(path, np.random.default_rng(1).normal(0, 100, (5000, 6)), number_format)
    expected = np.loadtxt(path).astype(dtype)
    x, y = everything(hr.datasets.Csv(path, target=-1, dtype=dtype))
    assert_same_bits(x, expected[:, :-1])
    assert_same_bits(y, expected[:, -1:])
    x, y = everything(hr.datasets.Csv(path, dtype=dtype))
    assert_same_bits(x, expected)
    assert y.shape == (5000, 0)


@pytest.mark.parametrize(
    ("scale", "formula"),
    [
        ("range", lambda x: (x.min(0), np.ptp(x, 0))),
        ("deviation", lambda x: (x.mean(0), x.std(0))),
        ("percentiles", lambda x: (np.median(x, 0), np.subtract(*np.percentile(x, [75, 25], 0)))),
    ],
)
def test_scaling_has_the_bits_of_numpy(tmp_path, scale, formula):
    path, saved = tmp_path / "table.csv", tmp_path / "statistics.json"
    table = np.random.default_rng(2).lognormal(size=(1001, 4))
    np.savetxt(path, np.c_[table, np.arange(1001)], "%.17g", ",", header="a,b,c,d,row")
    options = {"target": "row", "scale": scale, "test_fraction": 0.25, "dtype": "float64"}
    _, train_rows = everything(hr.datasets.Csv(path, save_statistics=saved, **options))
    offset, divisor = formula(table[train_rows[:, 0].astype(int)])
    expected = (table - offset) / divisor

    x, rows = everything(hr.datasets.Csv(path, mode="test", **options))
    assert_same_bits(x, expected[rows[:, 0].astype(int)])
    assert_same_bits(
        everything(hr.datasets.Csv(path, statistics=saved, dtype="float64")).data, expected
    )
    statistics = hr.datasets.TableStatistics(saved)
    assert statistics.features == ["a", "b", "c", "d"]
    assert_same_bits(statistics(table[7]), expected[7].astype(np.float32))

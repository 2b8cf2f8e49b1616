"""Reading a table."""

from pathlib import Path
from typing import Any

import numpy as np

from devtools.bench.libraries import hr, pandas, polars
from devtools.bench.workload import OPERATORS, Contenders, Run, workload


class _Rows:
    """A dataset, which becomes an array only when it is compared with a peer's frame."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset

    def __array__(self, dtype: None = None, copy: None = None) -> Any:
        return next(iter(hr.Loader(self._dataset, batch_size=len(self._dataset)))).data


def _contenders(run: Run, name: str, number_format: str) -> Contenders:
    def write(path: Path) -> None:
        header = ",".join(f"c{column}" for column in range(14))
        values = run.random(np.float64, 500_000, 14)
        np.savetxt(path, values, number_format, ",", header=header, comments="")

    path = run.file(name, write)

    return {
        "headrace": lambda: _Rows(hr.datasets.Csv(path, dtype="float64")),
        "polars": lambda: polars.read_csv(path),
        "pandas": lambda: pandas.read_csv(path, float_precision="round_trip"),
    }


@workload(OPERATORS, "read CSV, 500,000 x 14 numbers, 66 MB, to float64", {"polars": 2})
def read_csv(run: Run) -> Contenders:
    return _contenders(run, "six_decimals.csv", "%.6f")


@workload(OPERATORS, "read CSV, 500,000 x 14 numbers of 17 digits, 141 MB, to float64", {})
def read_csv_17_digits(run: Run) -> Contenders:
    return _contenders(run, "full_precision.csv", "%.17g")

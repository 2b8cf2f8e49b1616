"""Random access to samples: `image, label = dataset[i]`, or a dict of named fields."""

from headrace.datasets._arrays import Arrays as Arrays
from headrace.datasets._arrow import Arrow as Arrow
from headrace.datasets._dataset import Dataset as Dataset
from headrace.datasets._fields import Fields as Fields
from headrace.datasets._from_python import FromPython as FromPython
from headrace.datasets._image_files import ImageFiles as ImageFiles
from headrace.datasets._parquet import Parquet as Parquet
from headrace.datasets._readers import *  # noqa: F403
from headrace.datasets._statistics import TableStatistics as TableStatistics
from headrace.datasets._views import Concat as Concat
from headrace.datasets._views import Subset as Subset
from headrace.datasets._views import random_split as random_split

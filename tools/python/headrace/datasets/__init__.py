"""Random access to labelled samples: `image, label = dataset[i]`."""

from headrace.datasets._arrays import Arrays as Arrays
from headrace.datasets._dataset import Dataset as Dataset
from headrace.datasets._readers import *  # noqa: F403

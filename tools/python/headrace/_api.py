"""The names that `headrace` has at its top."""

from headrace import datasets as datasets
from headrace import fields as fields
from headrace._batch import Batch as Batch
from headrace._core import __version__ as __version__
from headrace._core import available_simd_targets as available_simd_targets
from headrace._core import get_buffer_pool_limit as get_buffer_pool_limit
from headrace._core import get_default_dtype as get_default_dtype
from headrace._core import get_num_threads as get_num_threads
from headrace._core import get_simd_target as get_simd_target
from headrace._core import set_buffer_pool_limit as set_buffer_pool_limit
from headrace._core import set_default_dtype as set_default_dtype
from headrace._core import set_num_threads as set_num_threads
from headrace._core import set_simd_target as set_simd_target
from headrace._download import download as download
from headrace._errors import ArgumentError as ArgumentError
from headrace._errors import DataError as DataError
from headrace._errors import HeadraceWarning as HeadraceWarning
from headrace._images import decode_image as decode_image
from headrace._loader import Loader as Loader
from headrace._loader import LoaderStats as LoaderStats
from headrace._operators import *  # noqa: F403
from headrace._step import step as step
from headrace._transform import Transform as Transform

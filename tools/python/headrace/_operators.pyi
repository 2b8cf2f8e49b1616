# Written by `./dev stubs`, from the parameters that the C++ library declares.
# fmt: off
# ruff: noqa

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict, TypeVar, overload

from headrace._types import Array, ArrayLike, DTypeLike, PathLike

_Out = TypeVar("_Out", bound=ArrayLike)

__all__ = ['cast', 'flatten', 'median', 'nanmedian', 'nanpercentile', 'nanquantile', 'normalize', 'pad', 'percentile', 'quantile', 'reshape', 'resize', 'squeeze', 'transpose', 'unsqueeze']

@overload
def cast(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    out: None = None,
) -> Array:
    'Converts to another dtype, as astype does.'
@overload
def cast(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    out: _Out,
) -> _Out:
    'Converts to another dtype, as astype does.'

@overload
def flatten(
    x: ArrayLike,
    start_axis: SupportsIndex = 0,
    stop_axis: SupportsIndex = -1,
    *,
    out: None = None,
) -> Array:
    'Merges a run of axes into one.'
@overload
def flatten(
    x: ArrayLike,
    start_axis: SupportsIndex = 0,
    stop_axis: SupportsIndex = -1,
    *,
    out: _Out,
) -> _Out:
    'Merges a run of axes into one.'

@overload
def median(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    keepdims: bool = False,
    overwrite_input: bool = False,
    *,
    out: None = None,
) -> Any:
    'The middle value, or the mean of the middle pair, as numpy.median.'
@overload
def median(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    keepdims: bool = False,
    overwrite_input: bool = False,
    *,
    out: _Out,
) -> _Out:
    'The middle value, or the mean of the middle pair, as numpy.median.'

@overload
def nanmedian(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    keepdims: bool = False,
    overwrite_input: bool = False,
    *,
    out: None = None,
) -> Any:
    'The median of the values that are not NaN, as numpy.nanmedian.'
@overload
def nanmedian(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    keepdims: bool = False,
    overwrite_input: bool = False,
    *,
    out: _Out,
) -> _Out:
    'The median of the values that are not NaN, as numpy.nanmedian.'

@overload
def nanpercentile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: None = None,
) -> Any:
    'Percentiles of the values that are not NaN, as numpy.nanpercentile.'
@overload
def nanpercentile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: _Out,
) -> _Out:
    'Percentiles of the values that are not NaN, as numpy.nanpercentile.'

@overload
def nanquantile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: None = None,
) -> Any:
    'Quantiles of the values that are not NaN, as numpy.nanquantile.'
@overload
def nanquantile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: _Out,
) -> _Out:
    'Quantiles of the values that are not NaN, as numpy.nanquantile.'

@overload
def normalize(
    x: ArrayLike,
    mean: SupportsFloat | Sequence[SupportsFloat] | Array,
    std: SupportsFloat | Sequence[SupportsFloat] | Array,
    scale: SupportsFloat = 255.0,
    layout: Literal['NHWC', 'NCHW', 'HWC', 'CHW'] = 'NHWC',
    dtype: DTypeLike | None = None,
    *,
    out: None = None,
) -> Array:
    'Scales and standardises images, and puts their channels first.'
@overload
def normalize(
    x: ArrayLike,
    mean: SupportsFloat | Sequence[SupportsFloat] | Array,
    std: SupportsFloat | Sequence[SupportsFloat] | Array,
    scale: SupportsFloat = 255.0,
    layout: Literal['NHWC', 'NCHW', 'HWC', 'CHW'] = 'NHWC',
    dtype: DTypeLike | None = None,
    *,
    out: _Out,
) -> _Out:
    'Scales and standardises images, and puts their channels first.'

@overload
def pad(
    x: ArrayLike,
    pad_width: SupportsIndex | Sequence[SupportsIndex] | Sequence[Sequence[SupportsIndex]] | Mapping[int, SupportsIndex | Sequence[SupportsIndex]] | Array,
    mode: Literal['constant', 'edge', 'reflect', 'symmetric', 'minimum', 'maximum', 'mean', 'median', 'linear_ramp', 'wrap', 'empty'] = 'constant',
    constant_values: complex | Sequence[complex] | Sequence[Sequence[complex]] | None | Array = None,
    end_values: complex | Sequence[complex] | Sequence[Sequence[complex]] | None | Array = None,
    stat_length: SupportsIndex | Sequence[SupportsIndex] | Sequence[Sequence[SupportsIndex]] | None | Array = None,
    reflect_type: Literal['even', 'odd'] | None = None,
    *,
    out: None = None,
) -> Array:
    "Widens the axes, in any of numpy.pad's modes."
@overload
def pad(
    x: ArrayLike,
    pad_width: SupportsIndex | Sequence[SupportsIndex] | Sequence[Sequence[SupportsIndex]] | Mapping[int, SupportsIndex | Sequence[SupportsIndex]] | Array,
    mode: Literal['constant', 'edge', 'reflect', 'symmetric', 'minimum', 'maximum', 'mean', 'median', 'linear_ramp', 'wrap', 'empty'] = 'constant',
    constant_values: complex | Sequence[complex] | Sequence[Sequence[complex]] | None | Array = None,
    end_values: complex | Sequence[complex] | Sequence[Sequence[complex]] | None | Array = None,
    stat_length: SupportsIndex | Sequence[SupportsIndex] | Sequence[Sequence[SupportsIndex]] | None | Array = None,
    reflect_type: Literal['even', 'odd'] | None = None,
    *,
    out: _Out,
) -> _Out:
    "Widens the axes, in any of numpy.pad's modes."

@overload
def percentile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: None = None,
) -> Any:
    'The value below which q percent of the values lie, as numpy.percentile.'
@overload
def percentile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: _Out,
) -> _Out:
    'The value below which q percent of the values lie, as numpy.percentile.'

@overload
def quantile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: None = None,
) -> Any:
    'The value below which the fraction q of the values lie, as numpy.quantile.'
@overload
def quantile(
    x: ArrayLike,
    q: SupportsFloat | Sequence[SupportsFloat] | ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    method: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = 'linear',
    keepdims: bool = False,
    weights: ArrayLike | None = None,
    overwrite_input: bool = False,
    *,
    interpolation: Literal['inverted_cdf', 'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', 'weibull', 'linear', 'median_unbiased', 'normal_unbiased', 'lower', 'higher', 'midpoint', 'nearest'] = ...,
    out: _Out,
) -> _Out:
    'The value below which the fraction q of the values lie, as numpy.quantile.'

@overload
def reshape(
    x: ArrayLike,
    shape: SupportsIndex | Sequence[SupportsIndex] | Array,
    allow_zero: bool = False,
    *,
    out: None = None,
) -> Array:
    'Gives the same elements another shape.'
@overload
def reshape(
    x: ArrayLike,
    shape: SupportsIndex | Sequence[SupportsIndex] | Array,
    allow_zero: bool = False,
    *,
    out: _Out,
) -> _Out:
    'Gives the same elements another shape.'

@overload
def resize(
    x: ArrayLike,
    size: SupportsIndex | Sequence[SupportsIndex] | Array,
    interpolation: Literal['nearest', 'box', 'bilinear', 'hamming', 'bicubic', 'lanczos'] | SupportsIndex = 'bilinear',
    alpha: bool | None = None,
    *,
    arithmetic: Literal['pillow12', 'pillow13', 'torch'] | None = None,
    out: None = None,
) -> Array:
    "Resizes an image, with Pillow's bits or PyTorch's."
@overload
def resize(
    x: ArrayLike,
    size: SupportsIndex | Sequence[SupportsIndex] | Array,
    interpolation: Literal['nearest', 'box', 'bilinear', 'hamming', 'bicubic', 'lanczos'] | SupportsIndex = 'bilinear',
    alpha: bool | None = None,
    *,
    arithmetic: Literal['pillow12', 'pillow13', 'torch'] | None = None,
    out: _Out,
) -> _Out:
    "Resizes an image, with Pillow's bits or PyTorch's."

@overload
def squeeze(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    *,
    out: None = None,
) -> Array:
    'Removes axes of size 1.'
@overload
def squeeze(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    *,
    out: _Out,
) -> _Out:
    'Removes axes of size 1.'

@overload
def transpose(
    x: ArrayLike,
    axes: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    *,
    out: None = None,
) -> Array:
    'Permutes the axes, into a contiguous array.'
@overload
def transpose(
    x: ArrayLike,
    axes: SupportsIndex | Sequence[SupportsIndex] | None | Array = None,
    *,
    out: _Out,
) -> _Out:
    'Permutes the axes, into a contiguous array.'

@overload
def unsqueeze(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | Array,
    *,
    out: None = None,
) -> Array:
    'Inserts axes of size 1.'
@overload
def unsqueeze(
    x: ArrayLike,
    axis: SupportsIndex | Sequence[SupportsIndex] | Array,
    *,
    out: _Out,
) -> _Out:
    'Inserts axes of size 1.'

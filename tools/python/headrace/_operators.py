"""A function for each operator that the C++ library registers."""

from headrace._core import operators

globals().update(operators)
__all__ = list(operators)

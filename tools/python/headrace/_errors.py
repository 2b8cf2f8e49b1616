"""The two exceptions for which Python has no single class."""


class DataError(OSError, ValueError):
    """A file's content is wrong, or past a limit."""

    __module__ = "headrace"


class ArgumentError(TypeError, ValueError):
    """An argument is unknown, repeated or missing, or of a type that cannot serve."""

    __module__ = "headrace"

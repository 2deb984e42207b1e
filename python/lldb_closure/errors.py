"""What the package raises."""


class ClosureError(Exception):
    """A question could not be answered. The message names the cause and what to try."""


class MissingError(ClosureError, KeyError, IndexError):
    """A value has no such capture, field, element or key."""

    # KeyError would put the message in quotes.
    __str__ = ClosureError.__str__

"""The error that reaches users as a message instead of a traceback."""


class InputError(ValueError):
    """A file, parameter or argument that cannot be used, with the cause and the remedy."""


class ReadingWarning(UserWarning):
    """Something in a file was left out, filled or taken for a gap."""

"""Where the library's warnings and notes go."""

import sys
import warnings


class ProfileWarning(UserWarning):
    """Something in a profile or a pattern is suspect, such as a pattern that matches nothing."""


def warn(message: str) -> None:
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ProfileWarning, stacklevel=level)


def note(message: str) -> None:
    # A script that has not imported logging shows no notes, and need not wait for that import.
    if logging := sys.modules.get("logging"):
        logging.getLogger("profkit").info("%s", message)

"""Charge the cost in a profile to your own code.

>>> import profkit
>>> print(profkit.load("callgrind.out").hide("libc.so").top(limit=10))
"""

from profkit import _core
from profkit._builder import Builder
from profkit._core import Error
from profkit._database import Database, Trend
from profkit._diff import Diff, diff
from profkit._fleet import merge_fleet
from profkit._log import ProfileWarning
from profkit._profile import Function, Profile, add, load, loads, merge
from profkit._table import Table

__all__ = [
    "Builder",
    "Database",
    "Diff",
    "Error",
    "Function",
    "Profile",
    "ProfileWarning",
    "Table",
    "Trend",
    "add",
    "diff",
    "load",
    "loads",
    "merge",
    "merge_fleet",
]
__version__: str = _core.version

Error.__doc__ = "Bad input or bad usage. The message names the file, the place and the cause."

"""Counts, lists, solves and checks board puzzles on puzzled workers.

>>> with puzzled.Client() as client:
...     client.queens.count(8)
92
"""

from puzzled.client import Client
from puzzled.errors import Error, InvalidArgument

__all__ = ["Client", "Error", "InvalidArgument"]

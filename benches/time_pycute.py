"""Times pycute on one call a line of standard input.

Prints the seconds for each call, with its arguments already built, or `-` if pycute
cannot make it.
"""

import sys
import timeit
from functools import partial

import pycute

for line in sys.stdin:
    name, arguments = line.split("\t")
    try:
        call = partial(getattr(pycute, name), *eval(arguments, vars(pycute)))
        print(min(timeit.repeat(call, number=50, repeat=3)) / 50)
    except (AssertionError, AttributeError, TypeError):
        print("-")

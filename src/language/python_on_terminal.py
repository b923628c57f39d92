"""Loaded as `sitecustomize` by every Python that starts on a case's terminal.

input() writes its prompt to standard error if sys.stdin is descriptor 0 and a terminal. With
another descriptor for the same terminal, the prompt goes to standard output, as on a pipe.
"""

import os
import sys

if os.isatty(0):
    sys.stdin = open(os.dup(0), encoding=sys.stdin.encoding, errors=sys.stdin.errors)  # noqa: SIM115

# This module stands in the way of the installation's own, which must still run.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this

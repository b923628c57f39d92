"""Exits with 0 if the input keeps every promise of the statement, and otherwise says why not."""

import re
import sys

NUMBER = r"(?:0|-?[1-9][0-9]{0,8})"

text = sys.stdin.read()
if not re.fullmatch(rf"{NUMBER}\n{NUMBER}(?: {NUMBER})*\n?", text):
    sys.exit("expected two lines of integers with single spaces between them")
days, *profits = map(int, text.split())
if not 1 <= days <= 1000:
    sys.exit("the number of days must be from 1 to 1000")
if len(profits) != days:
    sys.exit(f"expected {days} profits, not {len(profits)}")
if any(abs(profit) > 1000 for profit in profits):
    sys.exit("a profit must be from -1000 to 1000")

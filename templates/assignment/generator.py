"""Run as `generator.py SEED SIZE`. The same seed and size always give the same input."""

import random
import sys

seed, size = map(int, sys.argv[1:3])
dice = random.Random(seed)
days = dice.randint(1, max(1, min(size, 1000)))
bound = dice.choice([3, 20, 1000])
print(days)
print(*(dice.randint(-bound, bound) for _ in range(days)))

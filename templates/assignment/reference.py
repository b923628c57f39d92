"""Prints the largest sum of one or more consecutive numbers."""

input()
first, *rest = map(int, input().split())
best = ending_here = first
for profit in rest:
    ending_here = max(profit, ending_here + profit)
    best = max(best, ending_here)
print(best)

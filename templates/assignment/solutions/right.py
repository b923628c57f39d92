"""Another way to the answer: the best running total less the lowest one before it."""

input()
profits = [int(word) for word in input().split()]
best, total, lowest = profits[0], 0, 0
for profit in profits:
    total += profit
    best = max(best, total - lowest)
    lowest = min(lowest, total)
print(best)

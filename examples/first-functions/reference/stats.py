def mean(numbers):
    return sum(numbers) / len(numbers)


def median(numbers):
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else mean(ordered[middle - 1 : middle + 1])


class Tally:
    def __init__(self):
        self.counts = {}

    def add(self, word):
        self.counts[word.lower()] = self.count(word) + 1

    def count(self, word):
        return self.counts.get(word.lower(), 0)

    def commonest(self):
        return max(self.counts, key=self.counts.get)

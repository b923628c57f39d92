from collections import Counter


def mean(numbers):
    return sum(numbers) / len(numbers)


def median(numbers):
    ordered = sorted(numbers)
    if len(ordered) % 2 == 1:
        return ordered[len(ordered) // 2]
    return (ordered[len(ordered) // 2 - 1] + ordered[len(ordered) // 2]) / 2


class Tally:
    def __init__(self):
        self.words = Counter()

    def add(self, word):
        self.words[word.lower()] += 1

    def count(self, word):
        return self.words[word.lower()]

    def commonest(self):
        if not self.words:
            raise ValueError("no words")
        return self.words.most_common(1)[0][0]


# What is left of trying it out costs nothing.
print(mean([1, 2]))
typed = input("Numbers: ")
print(median([float(it) for it in typed.split()]))

# It has no median yet, and minds the letter case.
def mean(numbers):
    return sum(numbers) / len(numbers)


class Tally:
    def __init__(self):
        self.words = []

    def add(self, word):
        self.words.append(word)

    def count(self, word):
        return self.words.count(word)

    def commonest(self):
        return max(self.words, key=self.words.count)

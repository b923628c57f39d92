import unittest

from stats import Tally


class TallyTest(unittest.TestCase):
    def setUp(self):
        self.tally = Tally()
        for word in ["to", "be", "or", "not", "to"]:
            self.tally.add(word)

    def test_counts_each_word(self):
        self.assertEqual(self.tally.count("to"), 2)
        self.assertEqual(self.tally.count("see"), 0)

    def test_ignores_letter_case(self):
        self.tally.add("Be")
        self.assertEqual(self.tally.count("BE"), 2)

    def test_finds_the_commonest(self):
        self.assertEqual(self.tally.commonest(), "to")

    def test_has_no_commonest_when_empty(self):
        with self.assertRaises(ValueError):
            Tally().commonest()

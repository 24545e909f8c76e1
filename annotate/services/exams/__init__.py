"""A test: several projects, its items, with the same students. The code says exam, since it has tests of its own.

An item comes before its test. Each runs its own plan, which under a goal on the total is just the guard and the
flags. Only when no item has a round open is the total judged, and its next round shared out. No answer is ever scored
from the student's other answers.
"""

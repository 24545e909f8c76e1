"""The words that every other package speaks in. Nothing here knows a file, a database or a model."""

from annotate.domain.assessment import (
    GUARD_ALONE,
    NO_MARKS,
    STANDARD,
    Goal,
    Headings,
    Item,
    PassMarks,
    Policy,
    Project,
    Settings,
)
from annotate.domain.case import Case
from annotate.domain.key_points import Found, KeyPoint, Ticks
from annotate.domain.marks import Marked, Span
from annotate.domain.opinion import Opinion
from annotate.domain.read import HUMAN, MACHINE, UNSETTLED, Entry, Judgement, Person, Purpose, Read, Ruling, Score
from annotate.domain.rubric import Rubric, Scale, Trait, meaning, plain, spelled

"""Made-up pools whose machine is fixed, so that hundreds of projects take seconds."""

from dataclasses import replace

import numpy as np

from annotate.engine.metrics import qwk
from annotate.engine.planning import batch
from annotate.engine.planning.evidence import Evidence, State, Trait
from annotate.engine.planning.plan import plan


def trait(size, rng, noise=0.5, middle=2.0):
    """On a scale of 0-4. With a low `middle`, most scores are zeros."""
    raw = rng.normal(middle, 1, size)
    human = np.rint(raw + rng.normal(0, noise, size)).clip(0, 4).astype(int)
    return Trait(5, raw, np.rint(raw).clip(0, 4).astype(int), human)


def pool(size=1000, seed=0, read=0, students=None, **options):
    students = np.ones(size, int) if students is None else students
    states = np.where(np.arange(size) < read, State.PLANNED, State.UNREAD)
    traits = [trait(size, np.random.default_rng(seed), **options)]
    return Evidence(students, students, states, np.zeros(size, bool), traits, seed)


def marked(evidence, ranks, state=State.PLANNED):
    states = evidence.states.copy()
    states[list(ranks)] = state
    return replace(evidence, states=states)


def truly_delivered(evidence, at=0):
    each = evidence.traits[at]
    delivered, students = np.where(evidence.is_left, each.machine, each.human), evidence.weights.astype(int)
    return qwk(np.repeat(each.human, students), np.repeat(delivered, students))


def rounds(evidence, goal, batch_size=25):
    """Each stage's evidence, plan and round. The strategy takes the last texts that it is offered."""
    while True:
        planned = plan(evidence, goal, batch_size)

        def pick(n, among, taken, unread=evidence.is_unread):
            return [rank for rank in (np.flatnonzero(unread) if among is None else among) if rank not in taken][-n:]

        reasons = batch.fill(planned.round, pick)
        yield evidence, planned, reasons
        if not reasons:
            return
        evidence = marked(evidence, reasons)

"""From texts and scores to models, picks, flags and verdicts. It knows arrays, and no database.

A module imports only those above it:

    metrics.py     agreement and intervals
    scorers.py     one model of a team's severity and noise, and who is shown to be off
    features/      text to numbers
    sampling.py    the permutation
    screening/     flags, and the watch list
    neural/        all that imports torch, loaded only when asked for
    models/        the scoring models; signals/ has the sources of numbers for the Gaussian process
    selection/     the strategies
    learner.py     fit, and pick the next batch
    acceptance/    when a sealed project stops, the report's figures, and why a score
    planning/      the standard, pass marks, the verdict, the next round, the forecast and students' results, for an
                    item and a total
    grouping.py    like short answers, a screenful at a time
    alike.py, remarks.py   answers of one kind, and the reusable comments that fit an essay
    llm/           a language model's prompts, its replies, and the client
    sharing.py     what a model loses when it is saved
"""

"""The live workflow. Pages and commands are thin callers of these modules.

A module imports only those above it:

    receipts.py     what was understood of an upload
    lanes.py        the kinds of background work, and the processes that run them
    changes.py      what a frozen project refuses, what each change sets off, the log, and asking first
    reads/          the ledger, which score each student gets, why some have none, who would differ, and masking
    rounds.py       rounds, second reads and the budget
    scoring/        people and their links, the desk, groups, key points, files of scores, disputes, examples and
                    rules
    review/         flags, alerts, the review queue and error detectors
    signals/        columns of outside numbers
    first_reader/   a language model's errands, the consent to them, and what came of them
    training/       the sampling designs, learning, predictions, saved models, warm starts and likely slips
    intake/         importing, settings, late essays, resubmissions, undoing and erasing
    delivery/       settling the scores, freezing, regrades, appeals, drafted comments and the audit
    exports/        every table and document that leaves a project; formats.py names them
    progress/       where an item stands, the next step, and the lead's views of essays
    report/         a project's acceptance report, with its verdict and its groups
    exams/          what a total adds: creating a test, sharing out its reads, its totals and its report
    worker.py       runs jobs; with inline_jobs.py, a command does them itself
    scope.py        the items that an operation covers; status.py has where they stand
    handle.py       an operation for each thing that a lead does; exam_handle.py has a test's few own
    workspace.py    the same for a workspace
"""

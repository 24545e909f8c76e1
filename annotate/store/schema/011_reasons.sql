-- What a language model found, beside its points. JSON: a quotation's span for each trait, and for each key point its
-- id, a digest of its wording, and the span that earns it.
ALTER TABLE replies ADD COLUMN quotes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE replies ADD COLUMN ruled TEXT NOT NULL DEFAULT '[]';
ALTER TABLE replies ADD COLUMN alarm TEXT NOT NULL DEFAULT '';  -- who found that the answer plays to the model
ALTER TABLE replies ADD COLUMN precedents TEXT NOT NULL DEFAULT '[]';  -- JSON list: the ranks that its prompt held
CREATE INDEX replies_with_alarms ON replies (project_id) WHERE alarm != '';

ALTER TABLE signals ADD COLUMN request TEXT;  -- of the replies that gave its numbers
UPDATE signals SET request = (
    SELECT json_extract(projects.llm, '$.request') FROM projects
    WHERE projects.id = project_id AND json_extract(projects.llm, '$.endpoint.model') = signals.llm);

-- Scored texts that the lead had seen the language model's replies to, and then reworded the rubric.
CREATE TABLE spent (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    PRIMARY KEY (project_id, rank)
) WITHOUT ROWID;

ALTER TABLE projects ADD COLUMN suggests INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reads ADD COLUMN suggested TEXT;  -- the points that its reader was shown, with commas
CREATE TABLE suggestions (
    essay_id INTEGER PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    points TEXT NOT NULL  -- as they last went out, to a screen or in a file
);

-- A proposal with no person is the language model's.
CREATE TABLE new_proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    person_id INTEGER REFERENCES people,
    trait INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (essay_id, person_id, text)
);
INSERT INTO new_proposals SELECT * FROM proposals;
DROP TABLE proposals;
ALTER TABLE new_proposals RENAME TO proposals;
CREATE INDEX proposals_by_project ON proposals (project_id);

-- Comments for a student that no scorer wrote for them. One goes out once it is approved, while the score stays.
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    points TEXT NOT NULL,  -- JSON list: the score that it goes with, on the reported scales
    origin TEXT NOT NULL,  -- the language model's name, or '' for one of the scorers' own comments
    text TEXT NOT NULL,
    wording TEXT,  -- as the person who approved it left it
    decided_by TEXT,  -- with no wording, they dismissed it
    UNIQUE (essay_id, points, text)
);
CREATE INDEX drafts_by_project ON drafts (project_id);

-- JSON list: the ids of the key points of which the machine is sure enough to tell the student, found or not.
ALTER TABLE predictions ADD COLUMN sure TEXT;
ALTER TABLE deliveries ADD COLUMN sure TEXT;  -- JSON list: that of each trait, or null

ALTER TABLE projects ADD COLUMN appeals_can_lower INTEGER NOT NULL DEFAULT 0;
-- The read of one is in `reads`, with the purpose 'appeal', and a score that it changes is in `rulings`.
CREATE TABLE appeals (
    essay_id INTEGER PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    reason TEXT NOT NULL,
    can_lower INTEGER NOT NULL,
    by_machine INTEGER NOT NULL,  -- who gave the score that is appealed
    points TEXT NOT NULL,  -- JSON list: that score, on the reported scales of `resolution`
    code TEXT,
    resolution TEXT NOT NULL,
    after_read INTEGER NOT NULL,  -- only later reads count for it
    withdrawn INTEGER NOT NULL DEFAULT 0,
    reply TEXT,  -- NULL while it is open
    decided TEXT NOT NULL DEFAULT '',  -- the score that the reply went with, as the export spells it
    created_at REAL NOT NULL
);
CREATE INDEX appeals_by_project ON appeals (project_id);

-- What each student's page, and their row of a gradebook, last said when it went out. Both columns are digests.
CREATE TABLE handed_back (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    what TEXT NOT NULL,
    content TEXT NOT NULL,
    changed_at REAL NOT NULL,
    PRIMARY KEY (project_id, what)
) WITHOUT ROWID;

ALTER TABLE projects ADD COLUMN pass_marks TEXT NOT NULL DEFAULT '{}';  -- JSON: the marks, and the share that may be wrong
ALTER TABLE exams ADD COLUMN pass_marks TEXT NOT NULL DEFAULT '{}';
ALTER TABLE projects ADD COLUMN goal_on_total INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN traits_by_hand TEXT NOT NULL DEFAULT '[]';  -- JSON list of positions
-- What the machine was trusted with when it gave the score: those two, as they then were.
ALTER TABLE deliveries ADD COLUMN on_total INTEGER NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN by_hand TEXT NOT NULL DEFAULT '[]';

-- Until the lead has chosen a share of second reads, a second scorer brings the usual one.
ALTER TABLE projects ADD COLUMN has_own_share INTEGER NOT NULL DEFAULT 0;
UPDATE projects SET has_own_share = 1 WHERE second_share > 0;
ALTER TABLE reads ADD COLUMN adjusted_by TEXT NOT NULL DEFAULT '';  -- the lead who moved it for its scorer's severity

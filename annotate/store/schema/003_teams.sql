-- reads.purpose is now also 'review', 'adjudication', 'validity' or 'qualification'.
-- An adjudication has the point -1 for a trait that it leaves to the rule.

ALTER TABLE projects ADD COLUMN total TEXT NOT NULL DEFAULT 'none';  -- the rule for the total of several traits
ALTER TABLE projects ADD COLUMN codes TEXT;  -- JSON list of condition codes; NULL for the usual ones
ALTER TABLE projects ADD COLUMN second_share REAL NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN seconds_first INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN resolution TEXT NOT NULL DEFAULT 'first';
ALTER TABLE projects ADD COLUMN adjudicate_over INTEGER NOT NULL DEFAULT 1;
ALTER TABLE projects ADD COLUMN validity_share REAL NOT NULL DEFAULT 0.05;
ALTER TABLE projects ADD COLUMN qualification INTEGER NOT NULL DEFAULT 0;

ALTER TABLE traits ADD COLUMN weight TEXT NOT NULL DEFAULT '1';
ALTER TABLE traits DROP COLUMN reported_labels;  -- It was never set. The resolution decides that scale.

ALTER TABLE models ADD COLUMN resolution TEXT NOT NULL DEFAULT 'first';
ALTER TABLE models ADD COLUMN retired INTEGER NOT NULL DEFAULT 0;  -- a read that trained it is withdrawn

-- A lease no longer needs an assignment, since only first reads belong to a round.
CREATE TABLE new_leases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    round_id INTEGER REFERENCES rounds ON DELETE CASCADE,
    purpose TEXT NOT NULL,
    served_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    outcome TEXT,  -- 'read' or 'skipped'; NULL until then
    note TEXT NOT NULL DEFAULT ''  -- why it was skipped
);
INSERT INTO new_leases
SELECT leases.id, project_id, essay_id, person_id, round_id, purpose, served_at, expires_at, outcome, note
FROM leases JOIN assignments ON assignments.id = assignment_id JOIN rounds ON rounds.id = round_id;
DROP TABLE leases;
ALTER TABLE new_leases RENAME TO leases;
CREATE INDEX leases_by_person ON leases (person_id, outcome, project_id);
CREATE INDEX leases_by_project ON leases (project_id, outcome, expires_at);
CREATE INDEX leases_by_essay ON leases (essay_id);

-- Essays that wait for a read by someone who has not read them. A row goes when that read comes.
CREATE TABLE rereads (
    essay_id INTEGER PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    purpose TEXT NOT NULL  -- 'second', drawn at random, or 'review', of a likely slip
);
CREATE INDEX rereads_by_project ON rereads (project_id);

CREATE TABLE examples (
    essay_id INTEGER PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    use TEXT NOT NULL,  -- 'anchor', 'validity', 'qualification' or 'qualification-2'
    points TEXT NOT NULL,  -- JSON list: the right score of each trait
    rationale TEXT NOT NULL
);
CREATE INDEX examples_by_project ON examples (project_id);

CREATE TABLE standings (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    paused INTEGER NOT NULL DEFAULT 0,
    qualified INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, person_id)
);

-- The person's reads up to this one do not count. Undoing that deletes the row, and `events` keeps the record.
CREATE TABLE withdrawals (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    last_read_id INTEGER NOT NULL
);
CREATE INDEX withdrawals_by_person ON withdrawals (project_id, person_id);

CREATE INDEX reads_by_person ON reads (person_id, project_id);

DROP VIEW current_reads;
CREATE VIEW reads_with_status AS
SELECT *, CASE
    WHEN EXISTS (
        SELECT 1 FROM withdrawals AS w
        WHERE w.project_id = reads.project_id AND w.person_id = reads.person_id AND w.last_read_id >= reads.id
    ) THEN 'withdrawn'
    WHEN EXISTS (SELECT 1 FROM reads AS later WHERE later.replaces = reads.id) THEN 'corrected'
    ELSE 'current' END AS status
FROM reads;

-- The independent reads that an essay's score comes from.
CREATE VIEW scoring_reads AS
SELECT * FROM reads_with_status WHERE purpose IN ('first', 'second') AND status = 'current';

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX events_by_project ON events (project_id);

CREATE TABLE slips (
    project_id INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    basis TEXT NOT NULL,  -- a digest of the scores that were checked
    found TEXT NOT NULL  -- JSON list of essay id, trait position and expected point
);

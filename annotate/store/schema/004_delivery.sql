-- reads.purpose is now also 'queue', and rounds.strategy also 'audit'.
ALTER TABLE projects ADD COLUMN goal REAL NOT NULL DEFAULT 0.7;  -- QWK
ALTER TABLE projects ADD COLUMN budget INTEGER;  -- reads; NULL for no limit
ALTER TABLE projects ADD COLUMN pool_end INTEGER NOT NULL DEFAULT 0;  -- ranks from here on came late
ALTER TABLE projects ADD COLUMN screened INTEGER NOT NULL DEFAULT 0;  -- ranks below this have their flags
ALTER TABLE projects ADD COLUMN holds_flagged INTEGER NOT NULL DEFAULT 1;
ALTER TABLE projects ADD COLUMN watch_list TEXT;  -- JSON list of phrases; NULL for the usual ones
ALTER TABLE projects ADD COLUMN frozen_model INTEGER;
ALTER TABLE projects ADD COLUMN freezes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE essays ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;  -- its text and other columns are gone
CREATE INDEX essays_erased ON essays (project_id) WHERE erased;

-- Projects that are under way may have exported their scores, which flags must not take back.
UPDATE projects
SET holds_flagged = 0, pool_end = (SELECT coalesce(max(rank) + 1, 0) FROM essays WHERE project_id = projects.id);
INSERT INTO jobs (kind, subject_id, lane, created_at)
SELECT kind, id, 'screening', created_at FROM projects, (SELECT 'watch' AS kind UNION ALL SELECT 'screen') WHERE ready;

-- A comment can quote its essay, so it is erased with it.
DROP TRIGGER reads_are_append_only;
CREATE TRIGGER reads_are_append_only
BEFORE UPDATE OF id, project_id, essay_id, person_id, round_id, purpose, replaces, code, seconds, created_at ON reads
BEGIN SELECT RAISE(ABORT, 'a correction is a new row'); END;

CREATE TABLE sketches (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    flags TEXT NOT NULL,  -- those that need no other essay, joined by ';'
    hashes BLOB NOT NULL,  -- little-endian 32-bit, by which near copies are found
    PRIMARY KEY (project_id, rank)
) WITHOUT ROWID;

CREATE TABLE flags (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    flags TEXT NOT NULL,
    like_rank INTEGER,  -- what a near copy is most like
    released INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, rank)
) WITHOUT ROWID;

-- Essays that get a person's score in place of the machine's. A row stays after its read.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY,  -- rises in serving order
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL UNIQUE REFERENCES essays ON DELETE CASCADE
);
CREATE INDEX queue_by_project ON queue (project_id);

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    person_id INTEGER REFERENCES people,  -- NULL for the watch list
    reason TEXT NOT NULL,  -- the scorer's words, or the phrase
    created_at REAL NOT NULL,
    closed_by TEXT,
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX alerts_by_essay ON alerts (essay_id);
CREATE INDEX alerts_by_project ON alerts (project_id, closed_by);

CREATE TABLE audits (
    id INTEGER PRIMARY KEY,  -- rises in the order drawn
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    UNIQUE (project_id, rank)
);

-- Scores that no longer change: those of a frozen project, and those of erased essays.
CREATE TABLE deliveries (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    source TEXT NOT NULL,  -- 'human' or 'machine'
    points TEXT NOT NULL,  -- JSON list, on the reported scales
    code TEXT,
    scored_by TEXT NOT NULL
);
CREATE INDEX deliveries_by_project ON deliveries (project_id);

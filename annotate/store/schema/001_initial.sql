-- Times are seconds since 1970, UTC. A point is a position on a scale, from 0.

CREATE TABLE workspace (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO workspace VALUES ('id', lower(hex(randomblob(6))));

CREATE TABLE people (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    created_at REAL NOT NULL,
    removed_at REAL
);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    person_id INTEGER NOT NULL REFERENCES people,
    created_at REAL NOT NULL
);

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,  -- of the imported ids and texts
    task TEXT NOT NULL,
    source TEXT NOT NULL,
    seed INTEGER NOT NULL,
    strategy TEXT NOT NULL,
    model TEXT NOT NULL,
    batch_size INTEGER NOT NULL,
    holdout INTEGER NOT NULL,  -- ranks below this are the holdout
    barred INTEGER NOT NULL,  -- ranks below this, holdout and reserve, are never selected or trained on
    ready INTEGER NOT NULL DEFAULT 0,  -- 0 while essays are still being written
    created_at REAL NOT NULL
);

CREATE TABLE members (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    PRIMARY KEY (project_id, person_id)
);

CREATE TABLE traits (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    labels TEXT NOT NULL,  -- JSON list: the scale that is read
    reported_labels TEXT,  -- JSON list: the scale that is reported, where it differs (a sum of two reads)
    descriptors TEXT NOT NULL,  -- JSON object, by label
    UNIQUE (project_id, position)
);

CREATE TABLE essays (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- rises in input order
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,  -- the lead's id for it
    blind_name TEXT NOT NULL,
    stratum INTEGER NOT NULL DEFAULT 0,  -- 0 for the essays that the project began with
    rank INTEGER,  -- place in the seeded permutation, shared by identical texts; NULL if blank
    is_copy INTEGER NOT NULL,  -- an earlier essay has the same text, and stands for this one
    set_aside INTEGER NOT NULL DEFAULT 0,  -- nobody can score it, so it is served no more
    UNIQUE (project_id, name)
);
CREATE INDEX essays_by_rank ON essays (project_id, rank, is_copy);
CREATE INDEX essays_set_aside ON essays (project_id) WHERE set_aside;

CREATE TABLE essay_contents (
    essay_id INTEGER PRIMARY KEY REFERENCES essays ON DELETE CASCADE,
    other_columns TEXT NOT NULL,  -- JSON object
    text TEXT NOT NULL
);

CREATE TABLE rounds (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    number INTEGER NOT NULL,
    strategy TEXT NOT NULL,
    opened_at REAL NOT NULL,
    closed_at REAL,
    UNIQUE (project_id, number)
);
CREATE UNIQUE INDEX one_open_round ON rounds (project_id) WHERE closed_at IS NULL;

CREATE TABLE assignments (
    id INTEGER PRIMARY KEY,  -- rises in serving order
    round_id INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    purpose TEXT NOT NULL
);
CREATE INDEX assignments_by_round ON assignments (round_id);
CREATE INDEX assignments_by_essay ON assignments (essay_id);

CREATE TABLE leases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    served_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    outcome TEXT,  -- 'read' or 'skipped'; NULL until then
    note TEXT NOT NULL DEFAULT ''  -- why it was skipped
);
CREATE INDEX leases_by_assignment ON leases (assignment_id);
CREATE INDEX leases_by_person ON leases (person_id, outcome);

CREATE TABLE reads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    round_id INTEGER REFERENCES rounds ON DELETE CASCADE,
    purpose TEXT NOT NULL,  -- 'first' or 'second'
    replaces INTEGER UNIQUE REFERENCES reads ON DELETE CASCADE,  -- the read that this one corrects
    code TEXT,  -- a condition code, in place of scores
    comment TEXT NOT NULL,
    seconds REAL,  -- NULL for a read from a file
    created_at REAL NOT NULL
);
CREATE INDEX reads_by_essay ON reads (essay_id);
CREATE INDEX reads_by_project ON reads (project_id);

CREATE TABLE read_scores (
    read_id INTEGER NOT NULL REFERENCES reads ON DELETE CASCADE,
    trait_id INTEGER NOT NULL REFERENCES traits ON DELETE CASCADE,
    point INTEGER NOT NULL,
    PRIMARY KEY (read_id, trait_id)
) WITHOUT ROWID;

CREATE TRIGGER reads_are_append_only BEFORE UPDATE ON reads
BEGIN SELECT RAISE(ABORT, 'a correction is a new row'); END;
CREATE TRIGGER read_scores_are_append_only BEFORE UPDATE ON read_scores
BEGIN SELECT RAISE(ABORT, 'a correction is a new row'); END;

CREATE VIEW current_reads AS
SELECT * FROM reads WHERE NOT EXISTS (SELECT 1 FROM reads AS later WHERE later.replaces = reads.id);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    round INTEGER NOT NULL,  -- the last round that had closed
    recipe TEXT NOT NULL,
    seed INTEGER NOT NULL,
    training_size INTEGER NOT NULL,
    scored_all INTEGER NOT NULL DEFAULT 0,  -- every essay has a prediction from it
    created_at REAL NOT NULL,
    read_ids TEXT NOT NULL  -- JSON list: the reads that trained it
);
CREATE INDEX models_by_project ON models (project_id);

CREATE TABLE model_states (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    trait_id INTEGER NOT NULL REFERENCES traits ON DELETE CASCADE,
    arrays BLOB NOT NULL,  -- .npz, with no pickles
    PRIMARY KEY (model_id, trait_id)
);

CREATE TABLE predictions (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    trait_id INTEGER NOT NULL,
    raw REAL NOT NULL,
    point INTEGER NOT NULL,
    confidence REAL NOT NULL,
    length_point INTEGER,  -- from length alone; only for holdout and reserve
    PRIMARY KEY (model_id, rank, trait_id)
) WITHOUT ROWID;

CREATE TABLE simulations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    created_at REAL NOT NULL,
    request TEXT  -- JSON: the plan and the essays; NULL once it has run
);

CREATE TABLE simulation_files (
    simulation_id INTEGER NOT NULL REFERENCES simulations ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (simulation_id, name)
);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject_id INTEGER NOT NULL,  -- a project or a simulation, by the kind
    lane TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',  -- then 'running', then 'done' or 'failed'
    attempts INTEGER NOT NULL DEFAULT 0,
    leased_until REAL,
    progress REAL NOT NULL DEFAULT 0,
    error TEXT,
    created_at REAL NOT NULL
);
CREATE INDEX unfinished_jobs ON jobs (lane) WHERE state IN ('waiting', 'running');
CREATE INDEX jobs_by_subject ON jobs (subject_id, kind);

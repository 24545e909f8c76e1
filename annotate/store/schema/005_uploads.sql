-- reads.purpose is now also 'paused': a read that came while its scorer was paused, and decides nothing.

ALTER TABLE projects ADD COLUMN headings TEXT;  -- JSON: the columns that its files have; NULL if not known

CREATE TABLE uploads (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'scores' or 'essays'
    name TEXT NOT NULL,  -- of the file
    digest TEXT NOT NULL,  -- of its ids, and of its scores if it has them
    scorer TEXT NOT NULL,
    actor TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    set_aside TEXT NOT NULL DEFAULT '[]',  -- JSON list: the ranks that it set aside
    freeze INTEGER NOT NULL,  -- projects.freezes if the project was frozen then, and otherwise 0
    undone INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL
);
CREATE INDEX uploads_by_project ON uploads (project_id);

ALTER TABLE reads ADD COLUMN upload_id INTEGER;
ALTER TABLE essays ADD COLUMN upload_id INTEGER;  -- NULL for those that the project began with
-- Its upload was undone. It is erased and nameless, and stays only so that later ranks need not move.
ALTER TABLE essays ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

DROP VIEW scoring_reads;
DROP VIEW reads_with_status;
CREATE VIEW reads_with_status AS
SELECT *, CASE
    WHEN upload_id IS NOT NULL AND (SELECT undone FROM uploads WHERE uploads.id = upload_id) THEN 'undone'
    WHEN EXISTS (
        SELECT 1 FROM withdrawals AS w
        WHERE w.project_id = reads.project_id AND w.person_id = reads.person_id AND w.last_read_id >= reads.id
    ) THEN 'withdrawn'
    WHEN EXISTS (SELECT 1 FROM reads AS later WHERE later.replaces = reads.id) THEN 'corrected'
    ELSE 'current' END AS status
FROM reads;
CREATE VIEW scoring_reads AS
SELECT * FROM reads_with_status WHERE purpose IN ('first', 'second') AND status = 'current';

-- The lead's word on one student's score. The newest stands. It trains and measures nothing.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'regrade'; 'blank' for a score that all blanks got at once; 'original' for an unreadable one's
    scorer TEXT NOT NULL,
    points TEXT NOT NULL,  -- JSON list, on the reported scales of `resolution`
    resolution TEXT NOT NULL,
    code TEXT,
    reason TEXT NOT NULL,
    student_comment TEXT NOT NULL,
    upload_id INTEGER,
    created_at REAL NOT NULL
);
CREATE INDEX rulings_by_project ON rulings (project_id);
CREATE INDEX rulings_by_essay ON rulings (essay_id);

-- A scorer's alert is on every student who handed in the text.
INSERT INTO alerts (project_id, essay_id, person_id, reason, created_at)
SELECT alerts.project_id, twin.id, person_id, reason, created_at
FROM alerts JOIN essays ON essays.id = essay_id
JOIN essays AS twin ON twin.project_id = essays.project_id AND twin.rank = essays.rank AND twin.id != essays.id
WHERE person_id IS NOT NULL AND closed_by IS NULL AND NOT twin.erased;

-- A planned project keeps no essay from training: its random reads also measure. Earlier projects stay sealed.
ALTER TABLE projects ADD COLUMN planned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN goal_of TEXT NOT NULL DEFAULT 'machine';  -- or 'delivered'
ALTER TABLE projects ADD COLUMN all_by_hand INTEGER NOT NULL DEFAULT 0;

-- For an essay that trained the model: what it predicts without that essay's score.
ALTER TABLE predictions ADD COLUMN left_out_raw REAL;
ALTER TABLE predictions ADD COLUMN left_out_point INTEGER;

-- What the plan last made of each model of a planned project.
CREATE TABLE verdicts (
    model_id INTEGER PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    figures TEXT NOT NULL,  -- JSON: the model's point of the learning curve
    plan TEXT NOT NULL  -- JSON
);

ALTER TABLE projects ADD COLUMN masking INTEGER NOT NULL DEFAULT 1;  -- scorers do not see students' names in essays
ALTER TABLE reads ADD COLUMN student_comment TEXT NOT NULL DEFAULT '';  -- `comment` is for the lead alone

-- Something was handed in, and no text could be read from it. Like a blank it has no rank, and unlike one it is work.
ALTER TABLE essays ADD COLUMN unreadable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE essays ADD COLUMN earlier_id INTEGER;  -- for a resubmission: the essay that it removed

-- Students' files as they were handed in.
CREATE TABLE originals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    path TEXT NOT NULL,
    fault TEXT NOT NULL,  -- why it was not read, or not all of it; or ''
    content BLOB  -- NULL where it could not be unpacked
);
CREATE INDEX originals_by_essay ON originals (essay_id);

-- Numbers from elsewhere that the model learns from. They are never a read. uploads.kind is also 'signals'.
CREATE TABLE signals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    trait INTEGER,  -- its position; NULL for all traits
    revision INTEGER NOT NULL DEFAULT 0,  -- rises when its numbers change, so that the model is trained again
    llm TEXT,  -- the language model that gave its numbers; NULL for a column
    caution TEXT NOT NULL DEFAULT ''
);
CREATE TABLE signal_values (
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    signal_id INTEGER NOT NULL REFERENCES signals ON DELETE CASCADE,
    upload_id INTEGER NOT NULL,  -- the highest stands; 0 where it came with the essay, or from a language model
    value REAL NOT NULL,
    PRIMARY KEY (essay_id, signal_id, upload_id)
) WITHOUT ROWID;
CREATE INDEX signal_values_by_signal ON signal_values (signal_id);

ALTER TABLE projects ADD COLUMN signals_worth TEXT;  -- JSON: what each signal adds, and a digest of what that rests on
ALTER TABLE models ADD COLUMN signals TEXT NOT NULL DEFAULT '[]';  -- JSON: id, name, trait and revision of each
ALTER TABLE predictions ADD COLUMN inflated INTEGER NOT NULL DEFAULT 0;  -- outside numbers lift it far above its text
CREATE INDEX predictions_inflated ON predictions (model_id) WHERE inflated;

ALTER TABLE projects ADD COLUMN llm TEXT;  -- JSON: the address and the model that the lead last agreed to. Never a key
CREATE TABLE replies (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    request TEXT NOT NULL,  -- a digest of the address, the model and the instructions
    rank INTEGER NOT NULL,
    points TEXT,  -- JSON list, on the rubric's scales; NULL if it gave no score
    reason TEXT NOT NULL,
    mishaps TEXT NOT NULL,  -- JSON list: what went wrong at each try that failed
    PRIMARY KEY (project_id, request, rank)
);

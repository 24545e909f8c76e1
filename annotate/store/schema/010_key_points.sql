ALTER TABLE traits ADD COLUMN key_points TEXT NOT NULL DEFAULT '[]';  -- JSON list: text, worth, feedback and ids
ALTER TABLE traits ADD COLUMN by_total TEXT NOT NULL DEFAULT '[]';  -- JSON list: the point for a total of 0, 1, 2...
ALTER TABLE projects ADD COLUMN answer_key TEXT NOT NULL DEFAULT '[]';  -- JSON list
ALTER TABLE projects ADD COLUMN last_key_point INTEGER NOT NULL DEFAULT 0;  -- the highest id that any has had
ALTER TABLE projects ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;  -- goes up as key points come to earn other scores
ALTER TABLE projects ADD COLUMN was_grouped INTEGER NOT NULL DEFAULT 0;  -- groups have gone out in a file
ALTER TABLE models ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;

-- Ticks are three JSON lists: the ids of the key points that an answer has, the ids of those that were judged, and the
-- positions of the traits whose score follows from them.
ALTER TABLE reads ADD COLUMN ticks TEXT;
ALTER TABLE examples ADD COLUMN ticks TEXT;
-- The read's points, with commas, once its ticks earn others than it was given. `read_scores` keeps those.
ALTER TABLE reads ADD COLUMN earned TEXT;
ALTER TABLE reads ADD COLUMN in_group INTEGER NOT NULL DEFAULT 0;
CREATE INDEX reads_with_ticks ON reads (project_id, ticks) WHERE ticks IS NOT NULL;

-- JSON list: for each key point that the machine found, its id, its chance, and where its words start and end.
ALTER TABLE predictions ADD COLUMN found TEXT;
ALTER TABLE predictions ADD COLUMN earned REAL;  -- the point of the scale that its key points are expected to earn
ALTER TABLE predictions ADD COLUMN earned_variance REAL;
ALTER TABLE deliveries ADD COLUMN found TEXT;  -- JSON list: that of each trait, or null

CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,  -- which was on the scorer's screen
    person_id INTEGER NOT NULL REFERENCES people,
    trait INTEGER NOT NULL,  -- its position
    text TEXT NOT NULL,
    UNIQUE (essay_id, person_id, text)
);
CREATE INDEX proposals_by_project ON proposals (project_id);

-- The screens of like answers that were served. The reads of one that was scored are an upload of the kind 'group'.
CREATE TABLE screens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    kind TEXT NOT NULL,
    ranks TEXT NOT NULL,  -- JSON list
    pulled TEXT NOT NULL DEFAULT '[]',  -- JSON list: the ranks that were pulled out
    given TEXT,  -- what the others got; NULL until then
    upload_id INTEGER,
    served_at REAL NOT NULL,
    expires_at REAL NOT NULL
);
CREATE INDEX screens_by_project ON screens (project_id, person_id);

-- An exam is what users call a test: several projects, its items, with the same students.
CREATE TABLE exams (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    seed INTEGER NOT NULL,
    layout TEXT NOT NULL,  -- JSON: the columns that its files have
    scored_items TEXT NOT NULL,  -- JSON object: the weight of each item that was scored elsewhere
    goal REAL,  -- QWK of the delivered total; NULL where each item has its own goal
    budget INTEGER,  -- reads of all items together; NULL for no limit
    missing_is_lowest INTEGER NOT NULL DEFAULT 0,
    verdict TEXT,  -- JSON: what the plan last made of the total
    is_settled INTEGER NOT NULL DEFAULT 0,  -- that verdict asked for no more reads, and no item has changed since
    audit TEXT NOT NULL DEFAULT '[]',  -- JSON list: the ids of the audit's students, in the order drawn
    created_at REAL NOT NULL
);

CREATE TABLE exam_students (
    id INTEGER PRIMARY KEY,  -- rises in input order
    exam_id INTEGER NOT NULL REFERENCES exams ON DELETE CASCADE,
    name TEXT NOT NULL,  -- the id of their essay in each item
    place REAL NOT NULL,  -- from 0 to 1, in the random order
    scores TEXT NOT NULL,  -- JSON object: their score on each item that was scored elsewhere
    UNIQUE (exam_id, name)
);

ALTER TABLE projects ADD COLUMN exam_id INTEGER REFERENCES exams;
ALTER TABLE projects ADD COLUMN item TEXT;  -- its name within the test
ALTER TABLE projects ADD COLUMN weight TEXT NOT NULL DEFAULT '1';  -- in the test's total
CREATE INDEX projects_by_exam ON projects (exam_id);

CREATE TRIGGER an_exam_goes_with_its_last_item AFTER DELETE ON projects
WHEN NOT EXISTS (SELECT 1 FROM projects WHERE exam_id = OLD.exam_id)
BEGIN DELETE FROM exams WHERE id = OLD.exam_id; END;

ALTER TABLE projects ADD COLUMN task_column TEXT;  -- the essays' column that names the prompt which each answers

-- The earlier model that a project started from.
ALTER TABLE projects ADD COLUMN started_from TEXT;  -- the file's name
ALTER TABLE models ADD COLUMN start_id INTEGER;  -- the project's id, if this model builds on that one
CREATE TABLE starts (
    project_id INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    request TEXT,  -- JSON: earlier essays and their scores; NULL once a model is made of them
    model BLOB,  -- as `save-model` writes it; NULL until then
    findings TEXT  -- JSON: how the new essays and the new reads compare with it
);

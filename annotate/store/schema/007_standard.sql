-- projects.goal_of is also 'standard', whose goal is 0 unless the lead set the bar, and 'differ'.
ALTER TABLE projects ADD COLUMN goal_differ REAL NOT NULL DEFAULT 0;  -- the share of students who may differ
ALTER TABLE projects ADD COLUMN goal_moved INTEGER NOT NULL DEFAULT 0;  -- this script moved it to the standard

-- A project that is under way with the earlier default goal moves to the standard. A test's items move together.
CREATE TEMP TABLE standing AS
SELECT id, coalesce(-exam_id, id) AS whole,
    planned AND goal = 0.7 AND goal_of = 'delivered' AND frozen_model IS NULL AND NOT EXISTS (
        SELECT 1 FROM events
        WHERE project_id = projects.id AND action LIKE 'Set the goal to %'
            AND action NOT LIKE 'Set the goal to delivered QWK 0.7, and the budget to %'
    ) AS may_move,
    coalesce((
        SELECT json_extract(plan, '$.plan.is_ready') FROM verdicts JOIN models ON models.id = model_id
        WHERE project_id = projects.id AND NOT retired ORDER BY model_id DESC LIMIT 1
    ), 0) AS is_ready
FROM projects WHERE ready;

UPDATE projects SET goal = 0, goal_of = 'standard', goal_moved = 1
WHERE id IN (
    SELECT id FROM standing
    WHERE may_move AND whole IN (SELECT whole FROM standing GROUP BY whole HAVING max(may_move AND NOT is_ready))
);
DROP TABLE standing;

UPDATE exams SET is_settled = 0 WHERE id IN (SELECT exam_id FROM projects WHERE goal_moved);
INSERT INTO events (project_id, actor, action, created_at)
SELECT id, 'Annotate', 'Moved the goal from delivered QWK 0.70 to the standard.', CAST(strftime('%s') AS REAL)
FROM projects WHERE goal_moved;
INSERT INTO jobs (kind, subject_id, lane, created_at)
SELECT 'advance', id, 'rounds', CAST(strftime('%s') AS REAL) FROM projects WHERE goal_moved;

-- The key that adds one of a scorer's comments. It points at a line of a read, so that erasing leaves no word here.
CREATE TABLE comment_keys (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people,
    key TEXT NOT NULL,
    read_id INTEGER REFERENCES reads ON DELETE SET NULL,
    line INTEGER NOT NULL,
    PRIMARY KEY (project_id, person_id, key)
);
CREATE INDEX comment_keys_by_read ON comment_keys (read_id);

-- What each student was last given in a gradebook.
CREATE TABLE gradebook_grades (
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    trait TEXT NOT NULL,  -- '' for the essay's one score, or its total
    score TEXT NOT NULL,  -- that the grade was made from
    grade TEXT NOT NULL,  -- in words for the student
    PRIMARY KEY (essay_id, trait)
);

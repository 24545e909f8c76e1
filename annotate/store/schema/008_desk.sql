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

-- A file for a whole test has a row in each item that it brought something to. They are undone together.
ALTER TABLE uploads ADD COLUMN part_of INTEGER;  -- the id of that file's first row; NULL for the first itself
-- JSON: by student and item, the score from elsewhere that the file replaced, or null, and the one that it brought.
ALTER TABLE uploads ADD COLUMN scored_elsewhere TEXT NOT NULL DEFAULT '{}';

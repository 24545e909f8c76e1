-- essays.unreadable is now also set where some text was read, but cannot stand for the work, as beside a picture.
-- JSON: by kind, the start of what was handed in and is not in the text. NULL for nothing.
ALTER TABLE essay_contents ADD COLUMN left_out TEXT;

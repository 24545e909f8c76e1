-- Table deliveries now holds every machine score that a student has, from the moment that the goal is met.
ALTER TABLE projects ADD COLUMN is_settled INTEGER NOT NULL DEFAULT 0;  -- the newest model needs no further round
ALTER TABLE projects ADD COLUMN is_out INTEGER NOT NULL DEFAULT 0;  -- someone has taken or seen its settled scores

-- Reads that came during a freeze changed no score. Those up to this id still wait for the lead to say that they should.
ALTER TABLE projects ADD COLUMN frozen_over INTEGER NOT NULL DEFAULT 0;
UPDATE projects SET is_out = 1, frozen_over = (SELECT coalesce(max(id), 0) FROM reads) WHERE frozen_model IS NOT NULL;

-- Which projects have met their goal is worked out when the workspace is next opened.
INSERT INTO workspace SELECT 'unsettled', '1' WHERE EXISTS (SELECT 1 FROM projects);

-- An essay that is removed and not erased is an earlier version: whole, and named like '4100 (version 1)'.
-- The essay that followed it has its id in earlier_id.
CREATE INDEX essays_removed ON essays (project_id) WHERE removed;
CREATE INDEX essays_by_earlier ON essays (earlier_id) WHERE earlier_id IS NOT NULL;

ALTER TABLE exams RENAME COLUMN is_settled TO is_current;  -- nothing has happened that its verdict does not know of

-- An essay that is removed and not erased is an earlier version: whole, and named like '4100 (version 1)'.
-- The essay that followed it has its id in earlier_id.
CREATE INDEX essays_removed ON essays (project_id) WHERE removed;
CREATE INDEX essays_by_earlier ON essays (earlier_id) WHERE earlier_id IS NOT NULL;

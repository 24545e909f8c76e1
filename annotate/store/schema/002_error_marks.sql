-- A span is a pair of offsets into the essay's text, in code points.

ALTER TABLE projects ADD COLUMN marking INTEGER NOT NULL DEFAULT 0;  -- scorers may mark errors
ALTER TABLE reads ADD COLUMN errors TEXT;  -- JSON list of spans; NULL if the essay was not marked up

CREATE TABLE detectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    summary TEXT NOT NULL,
    attached INTEGER NOT NULL,  -- one that is not is kept only for the models that use it
    created_at REAL NOT NULL,
    request TEXT,  -- JSON: the model and the marked essays; NULL once it is trained
    arrays BLOB  -- .npz, with no pickles; NULL until then
);
CREATE UNIQUE INDEX one_attached_detector ON detectors (project_id) WHERE attached;

ALTER TABLE models ADD COLUMN detector_id INTEGER REFERENCES detectors;

CREATE TABLE detections (
    detector_id INTEGER NOT NULL REFERENCES detectors ON DELETE CASCADE,
    essay_id INTEGER NOT NULL REFERENCES essays ON DELETE CASCADE,
    errors TEXT NOT NULL,  -- JSON list of spans
    PRIMARY KEY (essay_id, detector_id)
);

"""Take out of a model what only one student wrote, so that it can leave its workspace."""

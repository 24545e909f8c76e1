"""From a good model to final scores: the review queue, freezing, the audit and regrades."""

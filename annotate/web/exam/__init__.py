"""The tabs of a test's page."""

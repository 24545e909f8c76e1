"""The tabs of Team."""

"""The tabs of Essays."""

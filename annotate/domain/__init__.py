"""What a score, a mark and a resolution are. Everything else builds on these."""

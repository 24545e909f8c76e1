"""Essays and settings coming in, and essays going out for good."""

"""Plans every read of a project, from arrays alone, so that live projects and the simulator follow one plan."""

"""A zip or a folder of students' files, as a table with a row for each student."""

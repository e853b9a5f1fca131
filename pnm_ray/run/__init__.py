"""Running a task over a corpus or over values in memory, one row out for each row in."""

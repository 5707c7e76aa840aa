"""The task runner, and one file for each kind of task."""

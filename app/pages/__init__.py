"""HTML routes, templates and static files."""

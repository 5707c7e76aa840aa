"""The connection pool, the migration runner and typed query functions."""

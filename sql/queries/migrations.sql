-- name: lock_migrations
-- Lets several releases start at once.
SELECT pg_advisory_xact_lock(hashtextextended('weighbridge migrations', 0));

-- name: create_history
CREATE TABLE IF NOT EXISTS schema_migrations (
    name text PRIMARY KEY,
    checksum text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: has_history
SELECT to_regclass('schema_migrations') IS NOT NULL;

-- name: applied_migrations
SELECT name, checksum FROM schema_migrations ORDER BY name;

-- name: record_migration
INSERT INTO schema_migrations (name, checksum) VALUES ($name, $checksum);

-- name: ensure_organization
INSERT INTO organizations (name) VALUES ($name)
ON CONFLICT (fold(name)) DO UPDATE SET name = organizations.name
RETURNING *;

-- name: get_organization
SELECT * FROM organizations WHERE id = $organization_id;

-- name: lock_organization
-- Taken first by whatever changes an organisation's records: without it, two confirms can deadlock.
SELECT pg_advisory_xact_lock(hashtextextended($organization_id::uuid::text, 0));

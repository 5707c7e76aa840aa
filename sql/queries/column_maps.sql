-- name: remember_map
INSERT INTO import_column_maps (organization_id, type, headers_digest, columns)
VALUES ($organization_id, $type, $map.headers_digest, $map.columns)
ON CONFLICT (organization_id, type, headers_digest) DO UPDATE SET columns = excluded.columns, confirmed_at = now();

-- name: remembered_maps
SELECT headers_digest, columns FROM import_column_maps
WHERE organization_id = $organization_id AND type = $type
ORDER BY confirmed_at;

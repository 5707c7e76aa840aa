-- name: count_hit
-- A window opens with its first hit.
INSERT INTO rate_limits AS seen (key, hits, resets_at) VALUES ($key, 1, now() + make_interval(secs => $seconds))
ON CONFLICT (key) DO UPDATE SET
    hits = CASE WHEN seen.resets_at > now() THEN seen.hits + 1 ELSE 1 END,
    resets_at = CASE WHEN seen.resets_at > now() THEN seen.resets_at ELSE excluded.resets_at END
RETURNING hits, ceil(extract(epoch FROM resets_at - now()))::integer AS seconds_left;

-- name: forget_hits
DELETE FROM rate_limits WHERE key = $key;

-- name: delete_closed_windows
DELETE FROM rate_limits
WHERE key IN (SELECT key FROM rate_limits WHERE resets_at <= now() FOR UPDATE SKIP LOCKED);

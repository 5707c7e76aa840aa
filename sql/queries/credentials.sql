-- name: add_credential
INSERT INTO credentials (user_id, kind, secret_hash, label, expires_at)
VALUES ($user_id, $kind, $secret_hash, $label, now() + $lifetime::interval)
RETURNING id;

-- name: find_holder
-- Asked on every request, so a disabled user or a revoked credential loses access at once.
SELECT users.* FROM credentials JOIN users ON users.id = user_id
WHERE secret_hash = $secret_hash AND kind = $kind AND users.disabled_at IS NULL
    AND (expires_at IS NULL OR expires_at > now());

-- name: add_user
INSERT INTO users (organization_id, name, roles) VALUES ($organization_id, $name, $roles)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: get_user
SELECT * FROM users WHERE id = $user_id;

-- name: find_user
SELECT * FROM users WHERE fold(name) = fold($name);

-- name: ping
SELECT;

-- name: add_approval
INSERT INTO approvals (organization_id, action, params, params_hash, requester_id, expires_at)
VALUES ($organization_id, $action, $params, $params_hash, $requester_id, clock_timestamp() + $lifetime::interval)
RETURNING id;

-- name: add_checkpoint
INSERT INTO sap_checkpoints (id, approval_id, world, items) VALUES ($checkpoint_id, $confirm_id, $world, $items);

-- name: lock_approval
-- Decisions on one approval take turns, so two second approvals cannot both be the last.
SELECT true FROM approvals WHERE organization_id = $organization_id AND id = $confirm_id FOR NO KEY UPDATE;

-- name: find_approval
SELECT * FROM approval_states WHERE organization_id = $organization_id AND confirm_id = $confirm_id;

-- name: list_approvals
SELECT * FROM approval_states
WHERE organization_id = $organization_id AND ($status::text IS NULL OR status = $status)
ORDER BY created_at DESC LIMIT $limit OFFSET $offset;

-- name: count_approvals
SELECT count(*) FROM approval_states
WHERE organization_id = $organization_id AND ($status::text IS NULL OR status = $status);

-- name: follow_ups_of
SELECT * FROM approval_states
WHERE organization_id = $organization_id AND approval_params ->> 'previousExecutionId' = $execution_id::uuid::text
ORDER BY created_at;

-- name: find_checkpoint
SELECT * FROM sap_checkpoints WHERE approval_id = $confirm_id;

-- name: checkpoint_items
SELECT items FROM sap_checkpoints WHERE approval_id = $confirm_id;

-- name: open_stagings
SELECT confirm_id, items FROM approval_states JOIN sap_checkpoints ON approval_id = confirm_id
WHERE organization_id = $organization_id AND open;

-- name: add_decision
INSERT INTO approval_decisions (approval_id, user_id, position, roles, decision, params_hash, note)
SELECT $confirm_id, $user_id, count(*) + 1, $roles, $decision, $params_hash, $note
FROM approval_decisions WHERE approval_id = $confirm_id;

-- name: close_approval
UPDATE approvals SET status = $status WHERE id = $confirm_id AND status = 'PENDING';

-- name: add_grant
INSERT INTO execution_grants (execution_id, approval_id, action, params_hash)
VALUES ($execution_id, $approval.confirm_id, $approval.action, $approval.params_hash);

-- name: lock_grant
SELECT * FROM execution_grants WHERE execution_id = $execution_id FOR UPDATE;

-- name: consume_grant
-- Once only, and only for the params that it was given for.
WITH consumed AS (
    UPDATE execution_grants SET consumed_at = clock_timestamp()
    WHERE execution_id = $execution_id AND params_hash = $params_hash AND consumed_at IS NULL
    RETURNING execution_id
)
UPDATE sap_executions SET status = 'GRANT_CONSUMED'
WHERE id = (SELECT execution_id FROM consumed) AND status = 'READY'
RETURNING true;

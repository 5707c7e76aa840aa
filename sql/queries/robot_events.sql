-- name: add_events
INSERT INTO robot_events (unit_id, ticket_id, type, stage, previous_stage, snapshot, batch_id, actor_name)
SELECT unit_id, ticket_id, type, stage, previous_stage, snapshot, $batch_id, $actor_name
FROM json_populate_recordset(NULL::robot_events, $events);

-- name: count_events
-- No row if the organisation has no such unit.
SELECT (SELECT count(*) FROM robot_events WHERE unit_id = unit.id) FROM robot_units unit
WHERE id = $unit_id AND organization_id = $organization_id AND deleted_at IS NULL;

-- name: page_of_events
SELECT * FROM robot_events WHERE unit_id = $unit_id ORDER BY id LIMIT $limit OFFSET $offset;

-- name: withdraw_tickets
-- Each ticket's last event says which unit it is on, and what it was about.
INSERT INTO robot_events (unit_id, ticket_id, type, snapshot, actor_name)
SELECT DISTINCT ON (ticket_id) unit_id, ticket_id, 'service_withdrawn', snapshot, $actor_name
FROM robot_events WHERE ticket_id = ANY($ticket_ids) ORDER BY ticket_id, id DESC;

-- name: forget_tickets
DELETE FROM robot_events WHERE ticket_id = ANY($ticket_ids);

-- name: add_events
INSERT INTO audit_events (
    organization_id, actor_id, actor_name, client_ip, action, entity_type, entity_id, old_value, new_value, context
)
SELECT $organization_id, $actor_id, $actor_name, $client_ip, event.*
FROM json_to_recordset($events)
    AS event (action text, entity_type text, entity_id text, old jsonb, new jsonb, context jsonb);

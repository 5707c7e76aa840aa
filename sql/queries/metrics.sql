-- name: add_observation
INSERT INTO metric_counts (metric, labels, bound, seconds) VALUES ($metric, $labels, $bound, $seconds);

-- name: totals
SELECT metric, labels, bound, sum(count)::bigint AS count, sum(seconds) AS seconds
FROM metric_counts GROUP BY metric, labels, bound ORDER BY metric, labels;

-- name: merge_counts
-- Leaves one row for each series, and every total as it was.
WITH taken AS (
    DELETE FROM metric_counts WHERE ctid = ANY(ARRAY(SELECT ctid FROM metric_counts FOR UPDATE SKIP LOCKED))
    RETURNING *
)
INSERT INTO metric_counts (metric, labels, bound, count, seconds)
SELECT metric, labels, bound, sum(count), sum(seconds) FROM taken GROUP BY metric, labels, bound;

-- name: backlog
SELECT count(*) FILTER (WHERE heartbeat_at IS NULL) AS waiting, count(heartbeat_at) AS running,
    coalesce(extract(epoch FROM clock_timestamp() - min(created_at) FILTER (WHERE heartbeat_at IS NULL)), 0)::float8
        AS longest_wait,
    (SELECT count(*) FROM sap_receipts WHERE status = 'UNKNOWN') AS unknown_receipts
FROM tasks;

-- Copies the entries of the batch $1 under $2 other ids.
WITH copies AS (
    SELECT gen_random_uuid() AS id FROM generate_series(1, $2::integer)
), results AS (
    INSERT INTO import_results SELECT copies.id, row_no, record_id FROM copies, import_results WHERE batch_id = $1
    ORDER BY 1, 2
)
INSERT INTO import_entries
SELECT copies.id, row_no, status, action, payload, payload_hash, error_detail, changes
FROM copies, import_entries WHERE batch_id = $1
ORDER BY 1, 2;

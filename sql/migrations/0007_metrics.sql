-- A metric's value is the sum of its rows, so it is the same from every process and outlives them all.
-- Counting only inserts: one row that everyone updated would let a frozen worker hold up all the others.
CREATE TABLE metric_counts (
    metric text NOT NULL,
    labels text[] NOT NULL,
    count bigint NOT NULL DEFAULT 1,
    -- For a histogram: the bucket's upper bound, and the sum of what was observed.
    bound double precision NOT NULL DEFAULT 'Infinity',
    seconds double precision NOT NULL DEFAULT 0
);

-- In the transaction of the move, so a batch is counted once however many attempts it took.
CREATE FUNCTION count_batch_move() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A refused undo leaves its batch COMPLETED, which was counted already.
    IF NEW.status = 'COMPLETED' AND OLD.status = 'UNDOING' THEN
        RETURN NULL;
    END IF;
    INSERT INTO metric_counts (metric, labels) VALUES ('import_batch_total', ARRAY[NEW.type, NEW.status]);
    IF OLD.status = 'IMPORTING' THEN
        INSERT INTO metric_counts (metric, labels) VALUES ('import_confirm_total', ARRAY[NEW.status]);
    ELSIF OLD.status = 'VALIDATING' THEN
        INSERT INTO metric_counts (metric, labels, count)
        SELECT 'import_validation_errors_total', ARRAY[code], rows
        FROM jsonb_to_recordset(NEW.causes) AS cause (code text, severity text, rows bigint)
        WHERE severity = 'ERROR'
        UNION ALL
        SELECT 'import_validation_errors_total', ARRAY[NEW.error_summary ->> 'code'], 1
        WHERE NEW.error_summary ->> 'code' <> 'IMPORT_BATCH_INTERRUPTED';
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER import_batches_counted AFTER UPDATE OF status ON import_batches FOR EACH ROW
    WHEN (OLD.status <> NEW.status AND NEW.status IN ('VALIDATED', 'COMPLETED', 'FAILED', 'SUPERSEDED', 'UNDONE'))
    EXECUTE FUNCTION count_batch_move();

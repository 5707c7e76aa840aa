-- How PostgreSQL is to plan an import, whose tables may be far larger than their statistics say.

-- name: plan_for_checking
-- Until the connection is given back. A plan made for any keys compares each row with every one of them.
SET plan_cache_mode = force_custom_plan;

-- name: plan_for_writing
-- Until the transaction ends. A foreign key is checked by a query for each row. Planning each doubles the
-- time, and a plan that was cached while the table was small scans it, which makes an import quadratic.
DO $$ BEGIN
    DISCARD PLANS;
    SET LOCAL plan_cache_mode = auto;
    SET LOCAL enable_seqscan = off;
END $$;

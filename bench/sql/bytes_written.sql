-- The write-ahead log so far, and the size of the database.
SELECT (pg_current_wal_lsn() - '0/0')::bigint, pg_database_size(current_database());

CREATE TABLE import_batches (
    id uuid PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    created_by_id uuid NOT NULL REFERENCES users,
    type text NOT NULL,
    status text NOT NULL DEFAULT 'PENDING' CONSTRAINT batch_status_known CHECK (status IN (
        'PENDING', 'VALIDATING', 'VALIDATED', 'IMPORTING', 'COMPLETED', 'FAILED', 'SUPERSEDED', 'UNDOING', 'UNDONE'
    )),
    file_name text NOT NULL,
    file_hash text NOT NULL,
    template_schema_hash text NOT NULL,
    options jsonb NOT NULL,
    idempotency_key text,
    -- The batch that the file came with. Its revisions share that one upload.
    upload_id uuid NOT NULL,
    revised_from_id uuid REFERENCES import_batches,
    total_rows integer NOT NULL DEFAULT 0,
    success_rows integer NOT NULL DEFAULT 0,
    error_rows integer NOT NULL DEFAULT 0,
    warning_rows integer NOT NULL DEFAULT 0,
    actions jsonb NOT NULL DEFAULT '{}',
    causes jsonb NOT NULL DEFAULT '[]',
    -- Each field's column letter.
    columns jsonb NOT NULL DEFAULT '{}',
    warnings jsonb NOT NULL DEFAULT '[]',
    error_summary jsonb,
    client_ip text,
    user_agent text,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    confirmed_by_id uuid REFERENCES users,
    confirmed_at timestamptz,
    completed_at timestamptz,
    undone_by_id uuid REFERENCES users,
    undone_at timestamptz,
    cleaned_at timestamptz,
    CONSTRAINT written_batch_has_no_errors
        CHECK (status NOT IN ('IMPORTING', 'COMPLETED', 'UNDOING', 'UNDONE') OR error_rows = 0)
);
CREATE UNIQUE INDEX import_batches_one_running ON import_batches (created_by_id)
    WHERE status IN ('PENDING', 'VALIDATING', 'IMPORTING', 'UNDOING');
CREATE UNIQUE INDEX import_batches_one_waiting ON import_batches (created_by_id, type)
    WHERE status IN ('PENDING', 'VALIDATING', 'VALIDATED');
CREATE UNIQUE INDEX import_batches_one_for_each_key ON import_batches (created_by_id, type, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE INDEX import_batches_by_user ON import_batches (created_by_id, created_at DESC);
CREATE INDEX import_batches_by_organization ON import_batches (organization_id, created_at DESC);
CREATE INDEX import_batches_by_upload ON import_batches (upload_id);
CREATE INDEX import_batches_to_clean ON import_batches (created_at) WHERE cleaned_at IS NULL;

-- A batch is never deleted, so the next three tables need no foreign key, which would cost a query a row.
CREATE TABLE import_entries (
    batch_id uuid NOT NULL,
    row_no integer NOT NULL,
    status text NOT NULL,
    action text NOT NULL,
    -- Masked, and for display only. It is json so that it keeps the exact text that was digested.
    payload json,
    payload_hash bytea NOT NULL,
    error_detail jsonb,
    changes json,
    PRIMARY KEY (batch_id, row_no)
);

-- The record that each row became. Kept apart, since updating every entry would write each again.
CREATE TABLE import_results (
    batch_id uuid NOT NULL,
    row_no integer NOT NULL,
    record_id bigint NOT NULL,
    PRIMARY KEY (batch_id, row_no)
);

-- Whatever of a batch may hold personal values, encrypted.
CREATE TABLE import_secrets (
    batch_id uuid NOT NULL,
    kind text NOT NULL CONSTRAINT secret_kind_known CHECK (kind IN ('upload', 'recipe', 'sample', 'rows', 'journal')),
    ciphertext bytea NOT NULL,
    PRIMARY KEY (batch_id, kind)
);
-- Ciphertext does not compress.
ALTER TABLE import_secrets ALTER ciphertext SET STORAGE EXTERNAL;

CREATE TABLE import_column_maps (
    organization_id uuid NOT NULL REFERENCES organizations,
    type text NOT NULL,
    headers_digest text NOT NULL,
    columns jsonb NOT NULL,
    confirmed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (organization_id, type, headers_digest)
);

CREATE VIEW import_batch_views AS
SELECT batch.*,
    (SELECT name FROM users WHERE id = created_by_id) AS created_by_name,
    (SELECT progress FROM tasks WHERE subject_id = batch.id LIMIT 1) AS progress
FROM import_batches batch;

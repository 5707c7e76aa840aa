-- The keys in SAP's books derive from an organisation's name. Under another, its work would be posted again.
CREATE FUNCTION refuse_renaming() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the keys of SAP receipts derive from the name of organisation %', OLD.name;
END
$$;
CREATE TRIGGER organizations_keep_their_names BEFORE UPDATE OF name ON organizations
    FOR EACH ROW WHEN (OLD.name <> NEW.name) EXECUTE FUNCTION refuse_renaming();

-- SAP's orders as the last sync found them.
CREATE TABLE sap_orders (
    organization_id uuid NOT NULL REFERENCES organizations,
    order_no text NOT NULL,
    material text NOT NULL,
    plant text NOT NULL,
    quantity numeric(13, 3) NOT NULL,
    unit text NOT NULL,
    released boolean NOT NULL,
    -- Each operation's number, and its work centre.
    operations jsonb NOT NULL,
    PRIMARY KEY (organization_id, order_no)
);

CREATE TABLE schedule_versions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL REFERENCES organizations,
    version_no text NOT NULL,
    status text NOT NULL DEFAULT 'ACTIVE' CONSTRAINT version_status_known CHECK (status IN ('ACTIVE', 'ARCHIVED')),
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX schedule_versions_number_unique ON schedule_versions (organization_id, fold(version_no));

CREATE TABLE work_orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL,
    version_id uuid NOT NULL REFERENCES schedule_versions,
    work_order_no text NOT NULL,
    -- The same in every version that holds this work-order number.
    idem_key uuid NOT NULL,
    -- No foreign key: an order may vanish from SAP, and the preview then says so.
    order_no text NOT NULL,
    operation text NOT NULL,
    equipment text NOT NULL,
    start_at timestamptz NOT NULL,
    end_at timestamptz NOT NULL,
    reported_quantity numeric(13, 3) CONSTRAINT reported_quantity_not_negative CHECK (reported_quantity >= 0),
    frozen boolean NOT NULL,
    deleted_at timestamptz,
    CONSTRAINT work_ends_after_it_starts CHECK (end_at >= start_at)
);
CREATE UNIQUE INDEX work_orders_number_unique ON work_orders (version_id, idem_key) WHERE deleted_at IS NULL;
CREATE INDEX work_orders_in_order ON work_orders (organization_id, id) WHERE deleted_at IS NULL;

-- SAP can be searched only by order and operation, so every pair that a key has had is kept for good.
CREATE TABLE sap_key_places (
    idem_key uuid NOT NULL,
    order_no text NOT NULL,
    operation text NOT NULL,
    PRIMARY KEY (idem_key, order_no, operation)
);
CREATE FUNCTION remember_places() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO sap_key_places SELECT idem_key, order_no, operation FROM written ON CONFLICT DO NOTHING;
    RETURN NULL;
END
$$;
CREATE TRIGGER work_orders_added AFTER INSERT ON work_orders REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION remember_places();
CREATE TRIGGER work_orders_changed AFTER UPDATE ON work_orders REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION remember_places();

CREATE TABLE approvals (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL REFERENCES organizations,
    action text NOT NULL CONSTRAINT approval_action_known CHECK (action IN ('sap.sync.inbound', 'sap.sync.outbound')),
    status text NOT NULL DEFAULT 'PENDING'
        CONSTRAINT approval_status_known CHECK (status IN ('PENDING', 'APPROVED', 'REJECTED', 'WITHDRAWN')),
    params jsonb NOT NULL,
    params_hash text NOT NULL,
    requester_id uuid NOT NULL REFERENCES users,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX approvals_in_order ON approvals (organization_id, created_at);

CREATE TABLE approval_decisions (
    approval_id uuid NOT NULL REFERENCES approvals,
    user_id uuid NOT NULL REFERENCES users,
    position integer NOT NULL,
    roles text[] NOT NULL,
    decision text NOT NULL CONSTRAINT decision_known CHECK (decision IN ('approve', 'reject')),
    params_hash text NOT NULL,
    note text,
    decided_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT one_decision_for_each_user PRIMARY KEY (approval_id, user_id)
);

-- The world at staging, and the items chosen from it.
CREATE TABLE sap_checkpoints (
    id uuid PRIMARY KEY,
    approval_id uuid NOT NULL UNIQUE REFERENCES approvals,
    world jsonb NOT NULL,
    items jsonb NOT NULL
);

CREATE TABLE sap_executions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL REFERENCES organizations,
    approval_id uuid NOT NULL CONSTRAINT one_execution_for_each_approval UNIQUE REFERENCES approvals,
    direction text NOT NULL CONSTRAINT direction_known CHECK (direction IN ('inbound', 'outbound')),
    status text NOT NULL DEFAULT 'READY' CONSTRAINT execution_status_known
        CHECK (status IN ('READY', 'GRANT_CONSUMED', 'SUCCEEDED', 'PARTIAL_FAILED', 'FAILED', 'REFUSED')),
    problem jsonb,
    -- What an inbound sync changed.
    summary jsonb,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz
);
CREATE INDEX sap_executions_in_order ON sap_executions (organization_id, created_at);

-- Leave to run one execution, once.
CREATE TABLE execution_grants (
    execution_id uuid PRIMARY KEY REFERENCES sap_executions,
    approval_id uuid NOT NULL UNIQUE REFERENCES approvals,
    action text NOT NULL,
    params_hash text NOT NULL,
    consumed_at timestamptz
);

CREATE TABLE sap_execution_items (
    execution_id uuid NOT NULL REFERENCES sap_executions,
    idem_key uuid NOT NULL,
    position integer NOT NULL,
    work_order_no text NOT NULL,
    reported jsonb NOT NULL,
    status text NOT NULL DEFAULT 'PENDING' CONSTRAINT item_status_known
        CHECK (status IN ('PENDING', 'IN_FLIGHT', 'PUSHED', 'DUPLICATE', 'FAILED', 'UNKNOWN')),
    confirmation text,
    warning text,
    problem jsonb,
    PRIMARY KEY (execution_id, idem_key)
);
CREATE INDEX sap_execution_items_by_key ON sap_execution_items (idem_key);

-- What is known of each key in SAP. Only FAILED and REVERSED mean "not posted".
CREATE TABLE sap_receipts (
    idem_key uuid PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    work_order_no text NOT NULL,
    status text NOT NULL CONSTRAINT receipt_status_known
        CHECK (status IN ('PENDING', 'IN_FLIGHT', 'PUSHED', 'FAILED', 'UNKNOWN', 'REVERSED')),
    -- Rises with every move, for compare-and-set.
    revision integer NOT NULL DEFAULT 1,
    execution_id uuid NOT NULL REFERENCES sap_executions,
    destination jsonb NOT NULL,
    reported jsonb NOT NULL,
    confirmation text,
    -- Reversed confirmations with this key that are accounted for, and say nothing of a later posting.
    reversed text[] NOT NULL DEFAULT '{}',
    refusals integer NOT NULL DEFAULT 0,
    problem jsonb,
    -- From then on, no worker can still be sending it.
    settle_from timestamptz,
    looked_up_at timestamptz,
    next_lookup_at timestamptz,
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX sap_receipts_in_order ON sap_receipts (organization_id, status, updated_at);
CREATE INDEX sap_receipts_by_order ON sap_receipts (organization_id, (reported ->> 'orderNo'));
CREATE INDEX sap_receipts_unknown ON sap_receipts (updated_at) WHERE status = 'UNKNOWN';

-- A key matches only whole, as SAP shows it or with its hyphens: any few digits are part of some key.
CREATE FUNCTION receipt_matches(receipt sap_receipts, wanted text) RETURNS boolean LANGUAGE sql STABLE
    RETURN strpos(fold(concat_ws(' ', receipt.work_order_no, receipt.reported ->> 'orderNo', receipt.confirmation)), fold(wanted)) > 0
        OR replace(receipt.idem_key::text, '-', '') = replace(lower(wanted), '-', '');

CREATE VIEW approval_states AS
SELECT approval.id AS confirm_id, approval.organization_id, action,
    CASE WHEN approval.status = 'PENDING' AND expired THEN 'EXPIRED' ELSE approval.status END AS status,
    params AS approval_params, params_hash, requester_id, requester.name AS requester,
    approval.created_at, expires_at, expired,
    execution.id AS execution_id, execution.status AS execution_status,
    -- An open approval keeps its work orders out of any other.
    NOT expired AND (approval.status = 'PENDING' OR execution.status IS NOT DISTINCT FROM 'READY') AS open,
    (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
            'position', position, 'userId', user_id, 'name', users.name, 'roles', made.roles,
            'decision', decision, 'paramsHash', made.params_hash, 'note', note, 'decidedAt', decided_at
        ) ORDER BY position), '[]')
        FROM approval_decisions made JOIN users ON users.id = user_id WHERE made.approval_id = approval.id
    ) AS approvals
FROM approvals approval
CROSS JOIN LATERAL (SELECT expires_at <= statement_timestamp() AS expired) clock
JOIN users requester ON requester.id = requester_id
LEFT JOIN sap_executions execution ON execution.approval_id = approval.id;

-- Quantities are text, which keeps them out of exponent form.
CREATE VIEW planned_work AS
SELECT work.id, work.organization_id, version_id, work_order_no, idem_key, work.order_no, operation, equipment,
    start_at AS start, end_at AS "end", trim_scale(reported_quantity)::text AS reported_quantity, frozen,
    sap.order_no AS aufnr, trim_scale(sap.quantity)::text AS order_quantity, sap.released, sap.material,
    sap.plant, sap.unit, sap.operations ->> operation AS work_center
FROM work_orders work
LEFT JOIN sap_orders sap ON sap.organization_id = work.organization_id AND sap.order_no = work.order_no
WHERE deleted_at IS NULL;

-- A version lives as long as one of its work orders does.
CREATE VIEW live_versions AS
SELECT version.*, (SELECT count(*) FROM work_orders WHERE version_id = version.id AND deleted_at IS NULL) AS work_orders
FROM schedule_versions version
WHERE EXISTS (SELECT FROM work_orders WHERE version_id = version.id AND deleted_at IS NULL);

CREATE VIEW work_order_records AS
SELECT work.id, work.organization_id, fold(version_no) AS lookup_key, version_no AS "versionNo",
    work_order_no AS "workOrderNo", order_no AS "orderNo", operation, equipment, start_at AS start,
    end_at AS "end", reported_quantity AS "reportedQuantity", frozen
FROM work_orders work
JOIN schedule_versions version ON version.id = version_id AND version.organization_id = work.organization_id
WHERE deleted_at IS NULL;
CALL keep_count_of('work_order_records', 'work_orders');

CREATE VIEW execution_states AS
SELECT execution.*, approval_id AS confirm_id, params ->> 'versionId' AS version_id,
    params ->> 'versionNo' AS version_no, params ->> 'payloadDigest' AS payload_digest,
    params ->> 'previousExecutionId' AS previous_execution_id,
    (
        SELECT coalesce(jsonb_object_agg(status, items), '{}') FROM (
            SELECT status, count(*) AS items FROM sap_execution_items WHERE execution_id = execution.id GROUP BY status
        ) counted
    ) AS counts
FROM sap_executions execution JOIN approvals ON approvals.id = approval_id;

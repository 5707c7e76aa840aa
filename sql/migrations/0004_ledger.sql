CREATE TABLE projects (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    code text NOT NULL,
    name text NOT NULL,
    customer_id bigint REFERENCES customers,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT statement_timestamp()
);
CREATE UNIQUE INDEX projects_code_unique ON projects (organization_id, fold(code));
CREATE INDEX projects_in_order ON projects (organization_id, id);
CREATE INDEX projects_by_customer ON projects (customer_id);

CREATE TABLE contracts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL,
    contract_no text NOT NULL,
    project_id bigint NOT NULL REFERENCES projects,
    status text NOT NULL DEFAULT 'ACTIVE'
        CONSTRAINT contract_status_known CHECK (status IN ('ACTIVE', 'CLOSED', 'CANCELLED')),
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    CONSTRAINT contracts_by_project UNIQUE (project_id, id)
);
CREATE UNIQUE INDEX contracts_number_unique ON contracts (organization_id, fold(contract_no));
CREATE INDEX contracts_in_order ON contracts (organization_id, id);

CREATE TABLE contract_lines (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    contract_id bigint NOT NULL REFERENCES contracts,
    line_no integer NOT NULL,
    description text NOT NULL,
    quantity numeric(13, 4) NOT NULL CONSTRAINT contracted_quantity_positive CHECK (quantity > 0),
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    CONSTRAINT contract_lines_number_unique UNIQUE (contract_id, line_no)
);

CREATE TABLE delivery_batches (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL,
    batch_code text NOT NULL,
    project_id bigint NOT NULL REFERENCES projects,
    contract_id bigint,
    planned_delivery_date date,
    status text NOT NULL DEFAULT 'PENDING'
        CONSTRAINT delivery_status_known CHECK (status IN ('PENDING', 'DELIVERED', 'CANCELLED')),
    finished_at timestamptz,
    remarks text,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    CONSTRAINT delivery_contract_in_project FOREIGN KEY (project_id, contract_id) REFERENCES contracts (project_id, id),
    CONSTRAINT delivery_finished_when_final CHECK ((status = 'PENDING') = (finished_at IS NULL))
);
CREATE UNIQUE INDEX delivery_batches_code_unique ON delivery_batches (organization_id, fold(batch_code));
CREATE INDEX delivery_batches_in_order ON delivery_batches (organization_id, id);
CREATE INDEX delivery_batches_by_status ON delivery_batches (organization_id, status);
CREATE INDEX delivery_batches_by_project ON delivery_batches (project_id, status);
CREATE INDEX delivery_batches_by_contract ON delivery_batches (contract_id);

CREATE TABLE delivery_lines (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    batch_id bigint NOT NULL REFERENCES delivery_batches,
    sort_order integer NOT NULL,
    description text NOT NULL,
    quantity numeric(13, 4) NOT NULL CONSTRAINT delivered_quantity_positive CHECK (quantity > 0),
    contract_line_id bigint REFERENCES contract_lines,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT statement_timestamp()
);
CREATE INDEX delivery_lines_by_batch ON delivery_lines (batch_id);
CREATE INDEX delivery_lines_by_contract_line ON delivery_lines (contract_line_id);

CREATE TABLE license_sns (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL,
    sn_code text NOT NULL,
    -- Null only for an orphan: a contract line always brings its project.
    project_id bigint REFERENCES projects,
    contract_line_id bigint REFERENCES contract_lines,
    status text NOT NULL DEFAULT 'REGISTERED'
        CONSTRAINT serial_status_known CHECK (status IN ('REGISTERED', 'ISSUED', 'ACTIVATED', 'SUSPENDED', 'REVOKED')),
    activation_remark text,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    CONSTRAINT serial_line_brings_project CHECK (contract_line_id IS NULL OR project_id IS NOT NULL)
);
-- text_pattern_ops serves the search by prefix as well as equality.
CREATE UNIQUE INDEX license_sns_code_unique ON license_sns (organization_id, fold(sn_code) text_pattern_ops);
CREATE INDEX license_sns_in_order ON license_sns (organization_id, id);
-- These leave the id out, so that repeated keys are stored once and counting reads a few pages.
CREATE INDEX license_sns_by_status ON license_sns (organization_id, status);
CREATE INDEX license_sns_by_project ON license_sns (project_id, organization_id, status);
CREATE INDEX license_sns_by_contract_line ON license_sns (contract_line_id, organization_id, status);

CREATE VIEW license_sn_records AS
SELECT id, organization_id, fold(sn_code) AS lookup_key, sn_code AS "snCode",
    (SELECT code FROM projects WHERE id = serial.project_id) AS "projectCode",
    (SELECT contract_no FROM contracts
        WHERE id = (SELECT contract_id FROM contract_lines WHERE id = serial.contract_line_id)) AS "contractNo",
    (SELECT line_no FROM contract_lines WHERE id = serial.contract_line_id) AS "contractLineNo",
    activation_remark AS "activationRemark", status
FROM license_sns serial;
CALL keep_count_of('license_sn_records', 'license_sns', live => 'true');

-- A batch's or a contract's trail includes the events of its lines.
CREATE INDEX audit_events_by_parent
    ON audit_events (organization_id, entity_type, coalesce(context ->> 'batchId', context ->> 'contractId'))
    WHERE entity_type IN ('DELIVERY_LINE', 'CONTRACT_LINE');
CREATE INDEX audit_events_by_action ON audit_events (organization_id, action);
CREATE INDEX audit_events_by_actor ON audit_events (organization_id, fold(actor_name));

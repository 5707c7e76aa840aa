-- Each importer has a view of its live records, in its own field names.
-- Folded columns have statistics of their own. Without them the planner takes 200 codes to match every row,
-- and scans the table for each import.

-- How many rows each view has in each block of 1,024 ids, so that neither a total nor a late page reads them all.
CREATE TABLE record_counts (
    organization_id uuid NOT NULL,
    view_name text NOT NULL,
    first_id bigint NOT NULL,
    records integer NOT NULL,
    PRIMARY KEY (organization_id, view_name, first_id)
);

CREATE FUNCTION adjust_record_counts() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    arrived text := 'SELECT organization_id, id, 1 AS change FROM new_rows WHERE ' || TG_ARGV[1];
    departed text := 'SELECT organization_id, id, -1 AS change FROM old_rows WHERE ' || TG_ARGV[1];
BEGIN
    EXECUTE format(
        'INSERT INTO record_counts AS counted
        SELECT organization_id, $1, id / 1024 * 1024, sum(change) FROM (%s) changes
        GROUP BY 1, 3 HAVING sum(change) <> 0
        ON CONFLICT (organization_id, view_name, first_id) DO UPDATE SET records = counted.records + excluded.records',
        CASE TG_OP WHEN 'INSERT' THEN arrived WHEN 'DELETE' THEN departed ELSE arrived || ' UNION ALL ' || departed END
    ) USING TG_ARGV[0];
    RETURN NULL;
END $$;

-- For a view that shows each live row of a table that is still empty.
CREATE PROCEDURE keep_count_of(view_name regclass, source regclass, live text DEFAULT 'deleted_at IS NULL')
LANGUAGE plpgsql AS $$
DECLARE
    event record;
BEGIN
    FOR event IN VALUES
        ('insert', 'NEW TABLE new_rows'), ('delete', 'OLD TABLE old_rows'),
        ('update', 'OLD TABLE old_rows NEW TABLE new_rows')
    LOOP
        EXECUTE format(
            'CREATE TRIGGER count_on_%1$s AFTER %1$s ON %3$s REFERENCING %2$s
            EXECUTE FUNCTION adjust_record_counts(%4$L, %5$L)',
            event.column1, event.column2, source, view_name, live
        );
    END LOOP;
END $$;

CREATE TABLE models (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    code text NOT NULL,
    name text NOT NULL,
    description text,
    deleted_at timestamptz
);
CREATE UNIQUE INDEX models_code_unique ON models (organization_id, fold(code)) WHERE deleted_at IS NULL;
CREATE INDEX models_by_name ON models (organization_id, fold(name)) WHERE deleted_at IS NULL;
CREATE INDEX models_in_order ON models (organization_id, id) WHERE deleted_at IS NULL;
CREATE STATISTICS models_folded_code ON (fold(code)) FROM models;
CREATE STATISTICS models_folded_name ON (fold(name)) FROM models;

CREATE VIEW model_records AS
SELECT id, organization_id, fold(code) AS lookup_key, code, name, description
FROM models WHERE deleted_at IS NULL;
CALL keep_count_of('model_records', 'models');

CREATE TABLE skus (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    code text NOT NULL,
    name text NOT NULL,
    model_id bigint NOT NULL REFERENCES models,
    list_price numeric(18, 4) CONSTRAINT list_price_not_negative CHECK (list_price >= 0),
    currency_code text,
    deleted_at timestamptz
);
CREATE UNIQUE INDEX skus_code_unique ON skus (organization_id, fold(code)) WHERE deleted_at IS NULL;
CREATE INDEX skus_by_name ON skus (organization_id, fold(name)) WHERE deleted_at IS NULL;
CREATE INDEX skus_in_order ON skus (organization_id, id) WHERE deleted_at IS NULL;
CREATE INDEX skus_by_model ON skus (model_id);
CREATE STATISTICS skus_folded_code ON (fold(code)) FROM skus;
CREATE STATISTICS skus_folded_name ON (fold(name)) FROM skus;

CREATE VIEW sku_records AS
SELECT id, organization_id, fold(code) AS lookup_key, code, name,
    (SELECT code FROM models WHERE id = model_id) AS "modelCode",
    list_price AS "listPrice", currency_code AS "currencyCode"
FROM skus WHERE deleted_at IS NULL;
CALL keep_count_of('sku_records', 'skus');

CREATE TABLE suppliers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    code text NOT NULL,
    name text NOT NULL,
    country_code text,
    address text,
    contact_name text,
    email text,
    phone text,
    tax_id text,
    deleted_at timestamptz
);
CREATE UNIQUE INDEX suppliers_code_unique ON suppliers (organization_id, fold(code)) WHERE deleted_at IS NULL;
CREATE INDEX suppliers_by_name ON suppliers (organization_id, fold(name)) WHERE deleted_at IS NULL;
CREATE INDEX suppliers_in_order ON suppliers (organization_id, id) WHERE deleted_at IS NULL;
CREATE STATISTICS suppliers_folded_code ON (fold(code)) FROM suppliers;
CREATE STATISTICS suppliers_folded_name ON (fold(name)) FROM suppliers;

CREATE VIEW supplier_records AS
SELECT id, organization_id, fold(code) AS lookup_key, code, name, country_code AS "countryCode", address,
    contact_name AS "contactName", email, phone, tax_id AS "taxId"
FROM suppliers WHERE deleted_at IS NULL;
CALL keep_count_of('supplier_records', 'suppliers');

CREATE TABLE customers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    code text NOT NULL,
    name text NOT NULL,
    country_code text,
    address text,
    contact_name text,
    email text,
    phone text,
    tax_id text,
    deleted_at timestamptz
);
CREATE UNIQUE INDEX customers_code_unique ON customers (organization_id, fold(code)) WHERE deleted_at IS NULL;
CREATE INDEX customers_by_name ON customers (organization_id, fold(name)) WHERE deleted_at IS NULL;
CREATE INDEX customers_in_order ON customers (organization_id, id) WHERE deleted_at IS NULL;
CREATE STATISTICS customers_folded_code ON (fold(code)) FROM customers;
CREATE STATISTICS customers_folded_name ON (fold(name)) FROM customers;

CREATE VIEW customer_records AS
SELECT id, organization_id, fold(code) AS lookup_key, code, name, country_code AS "countryCode", address,
    contact_name AS "contactName", email, phone, tax_id AS "taxId"
FROM customers WHERE deleted_at IS NULL;
CALL keep_count_of('customer_records', 'customers');

CREATE TABLE locations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL REFERENCES organizations,
    code text NOT NULL,
    name text NOT NULL,
    type text NOT NULL,
    address text,
    country_code text,
    deleted_at timestamptz
);
CREATE UNIQUE INDEX locations_code_unique ON locations (organization_id, fold(code)) WHERE deleted_at IS NULL;
CREATE INDEX locations_by_name ON locations (organization_id, fold(name)) WHERE deleted_at IS NULL;
CREATE INDEX locations_in_order ON locations (organization_id, id) WHERE deleted_at IS NULL;
CREATE STATISTICS locations_folded_code ON (fold(code)) FROM locations;
CREATE STATISTICS locations_folded_name ON (fold(name)) FROM locations;

CREATE VIEW location_records AS
SELECT id, organization_id, fold(code) AS lookup_key, code, name, type, address, country_code AS "countryCode"
FROM locations WHERE deleted_at IS NULL;
CALL keep_count_of('location_records', 'locations');

CREATE TABLE purchase_orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL,
    po_no text NOT NULL,
    supplier_id bigint NOT NULL REFERENCES suppliers,
    currency_code text NOT NULL,
    status text NOT NULL DEFAULT 'DRAFT' CONSTRAINT order_status_known CHECK (status IN ('DRAFT', 'PUBLISHED')),
    deleted_at timestamptz
);
CREATE UNIQUE INDEX purchase_orders_number_unique ON purchase_orders (organization_id, fold(po_no))
    WHERE deleted_at IS NULL;
CREATE INDEX purchase_orders_by_supplier ON purchase_orders (supplier_id);
CREATE STATISTICS purchase_orders_folded_po_no ON (fold(po_no)) FROM purchase_orders;

CREATE TABLE purchase_order_lines (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Repeated from the order, so that a page of lines is one index scan.
    organization_id uuid NOT NULL,
    order_id bigint NOT NULL REFERENCES purchase_orders,
    line_no integer NOT NULL,
    sku_id bigint NOT NULL REFERENCES skus,
    quantity integer NOT NULL CONSTRAINT quantity_positive CHECK (quantity > 0),
    unit_price numeric(18, 4) NOT NULL CONSTRAINT unit_price_not_negative CHECK (unit_price >= 0),
    expected_date date,
    note text,
    deleted_at timestamptz
);
CREATE UNIQUE INDEX purchase_order_lines_number_unique ON purchase_order_lines (order_id, line_no)
    WHERE deleted_at IS NULL;
CREATE INDEX purchase_order_lines_by_sku ON purchase_order_lines (sku_id);
CREATE INDEX purchase_order_lines_in_order ON purchase_order_lines (organization_id, id) WHERE deleted_at IS NULL;

CREATE VIEW purchase_order_records AS
SELECT line.id, line.organization_id, fold(po.po_no) AS lookup_key, po.po_no AS "poNo",
    (SELECT code FROM suppliers WHERE id = po.supplier_id) AS "supplierCode",
    po.currency_code AS "currencyCode", line.line_no AS "lineNo",
    (SELECT code FROM skus WHERE id = line.sku_id) AS "skuCode",
    line.quantity, line.unit_price AS "unitPrice", line.expected_date AS "expectedDate", line.note,
    po.id AS "orderId", po.status
FROM purchase_order_lines line
JOIN purchase_orders po ON po.id = line.order_id AND po.organization_id = line.organization_id
WHERE line.deleted_at IS NULL AND po.deleted_at IS NULL;
CALL keep_count_of('purchase_order_records', 'purchase_order_lines');

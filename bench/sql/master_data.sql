-- What the workbooks refer to, for the organisation $1: $2 suppliers and $3 SKUs.
WITH model AS (
    INSERT INTO models (organization_id, code, name) VALUES ($1, 'MODEL-1', 'Tote carrier') RETURNING id
), supplier AS (
    INSERT INTO suppliers (organization_id, code, name)
    SELECT $1, 'SUP-' || to_char(number, 'FM000'), 'Supplier ' || number FROM generate_series(1, $2::integer) number
), location AS (
    INSERT INTO locations (organization_id, code, name, type)
    SELECT $1, 'LOC-EXAMPLE-00' || number, 'Location ' || number, 'WAREHOUSE' FROM generate_series(1, 2) number
), customer AS (
    INSERT INTO customers (organization_id, code, name)
    SELECT $1, 'CUS-EXAMPLE-00' || number, 'Customer ' || number FROM generate_series(1, 2) number
)
INSERT INTO skus (organization_id, code, name, model_id)
SELECT $1, 'SKU-' || to_char(number, 'FM000000'), 'Variant ' || number, model.id
FROM model, generate_series(1, $3::integer) number;

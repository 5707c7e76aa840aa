-- $2 orders of four lines each, for the organisation $1.
WITH orders AS (
    INSERT INTO purchase_orders (organization_id, po_no, supplier_id, currency_code)
    SELECT $1, 'EARLIER-' || number, (SELECT min(id) FROM suppliers WHERE organization_id = $1), 'CNY'
    FROM generate_series(1, $2::integer) number
    RETURNING id
)
INSERT INTO purchase_order_lines (organization_id, order_id, line_no, sku_id, quantity, unit_price, expected_date)
SELECT $1, orders.id, line, (SELECT min(id) FROM skus WHERE organization_id = $1) + line - 1, 5000, 16800.5, '2027-01-04'
FROM orders, generate_series(1, 4) line
ORDER BY orders.id, line;

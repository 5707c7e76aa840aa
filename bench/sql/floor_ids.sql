-- The ids of the organisation $1's suppliers and SKUs by code, and the first of $2 ids reserved for orders.
SELECT (SELECT json_object_agg(code, id) FROM suppliers WHERE organization_id = $1),
    (SELECT json_object_agg(code, id) FROM skus WHERE organization_id = $1),
    setval('purchase_orders_id_seq', nextval('purchase_orders_id_seq') + $2::integer) - $2::integer;

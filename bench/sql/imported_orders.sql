-- How many order lines have been imported, and a digest of all their values.
SELECT count(*), md5(string_agg(
    concat_ws('|', "poNo", "supplierCode", "currencyCode", "lineNo", "skuCode", quantity, "unitPrice",
        "expectedDate", nullif(note, '')),
    '' ORDER BY "poNo", "lineNo"
))
FROM purchase_order_records WHERE "poNo" LIKE 'PO-%';

TRUNCATE import_batches, import_entries, import_results, import_secrets, record_counts,
    models, suppliers, customers, locations CASCADE;

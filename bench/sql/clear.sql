TRUNCATE import_batches, import_entries, import_results, import_secrets,
    models, suppliers, customers, locations CASCADE;

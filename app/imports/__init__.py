"""Batches, checking, writing and records, written once for every importer."""

"""Organisations, users and their credentials."""

"""Migrations and queries, shipped as package data."""

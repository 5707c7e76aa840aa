"""Weighbridge checks business data before it goes in or out."""

"""A strict stand-in for SAP's OData services."""

"""Everything on one machine: private servers, child processes and demo data."""

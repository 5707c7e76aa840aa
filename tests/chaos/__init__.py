"""Users import and push to SAP while real processes are killed and frozen. `make chaos` runs it."""

"""Orders from SAP, and receipts to it under two approvals."""

"""Projects, contracts, deliveries and licence serials."""

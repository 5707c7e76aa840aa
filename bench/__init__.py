"""The benchmark: `make bench`, or `make bench ARGS="orders-1k idle"` for some of its parts."""

"""One module for each file in sql/queries: its row structs and query signatures."""

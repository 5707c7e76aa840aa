"""One declaration for each type of record that can be imported."""

"""Field types: what a cell means, how it is masked, and what can be wrong with it."""

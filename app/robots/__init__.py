"""Robot units: stages, placeholders and events."""

"""Converts a cell and reports what became of it."""

from app.fields import Conventions


def outcome(field, cell, beside=(), **options):
    """The cell's value, and its issues as "severity reason"."""
    converted = field.convert_column([cell, *beside], Conventions(**options))
    issues = converted.issues.get(0, [])
    return converted.values[0], [f"{issue.severity.lower()} {issue.params.get('reason')}" for issue in issues]


def only_issue(field, cell):
    [issue] = field.convert_column([cell], Conventions()).issues[0]
    return issue

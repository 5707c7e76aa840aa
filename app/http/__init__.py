"""What JSON routes and pages share: authentication, decoding, errors, OpenAPI."""

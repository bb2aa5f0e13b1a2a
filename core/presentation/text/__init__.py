"""Results as sentences. All of it is plain text, which the caller escapes."""

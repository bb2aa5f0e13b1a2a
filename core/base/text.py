"""Text formatting that all layers use."""


def capitalize_first(text: str) -> str:
    """Capitalize the first character only; unlike `str.capitalize`, this preserves `US GDP`."""
    return text[:1].upper() + text[1:]

"""Checks on settings."""


def check_range(name: str, value: float, lowest: float, highest: float) -> None:
    """Refuse a setting outside its stated limits."""
    if not lowest <= value <= highest:
        raise ValueError(f"{name} must be between {lowest:g} and {highest:g}, not {value!r}")


def check_ranges(settings: object, **limits: tuple[float, float]) -> None:
    """Refuse settings in which a named field lies outside its (lowest, highest)."""
    for name, (lowest, highest) in limits.items():
        check_range(name, getattr(settings, name), lowest, highest)

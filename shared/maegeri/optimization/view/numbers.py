"""How a result's numbers are written for people."""


def shown(value: float | None) -> str:
    """To four significant figures, and with no exponent below a million. None is a movement that diverged."""
    if value is None:
        return "diverged"
    rounded = float(f"{value:.4g}")
    return f"{rounded:g}"

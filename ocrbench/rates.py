"""A rate is undefined, not zero or infinite, where there was nothing to count."""


def rate(count: float, total: float) -> float | None:
    return count / total if total else None

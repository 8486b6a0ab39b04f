"""How many threads a simulation may use."""

import loky


def available_cores() -> int:
    """Within the process's affinity and its container's CPU quota."""
    return int(loky.cpu_count())

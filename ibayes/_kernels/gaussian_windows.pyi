from ibayes._types import Array

LARGEST_SIDE: int

def summarise_windows(log_values: Array, places: Array, gaussians: Array, out: Array) -> None: ...

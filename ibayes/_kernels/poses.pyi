from ibayes._types import Array

TILE_SIZE: int

def add_votes(
    tiles: Array, height: int, width: int, jets: Array, chances: Array, corners: Array, side: float, total: Array
) -> None: ...
def mean_likelihoods(tiles: Array, n_pixels: int, jets: Array) -> Array: ...

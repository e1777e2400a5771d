from ibayes._types import Array

RUN_LENGTH: int

class SteeredImage:
    def __init__(
        self, responses: Array, planes: Array, weights: Array, kernels: Array, starts: Array, floor: float
    ) -> None: ...
    def fill_patches(self, patches: Array, out: Array) -> None: ...
    def read_pixels(self, pixels: Array, waves: Array, jets: Array, out: Array) -> None: ...

from ibayes._types import Array

def sum_and_draw(
    fields: Array,
    nodes: Array,
    centres: Array,
    precisions: Array,
    radii: Array,
    bounded: bool,
    uniforms: Array,
    log_sums: Array,
    points: Array,
) -> None: ...

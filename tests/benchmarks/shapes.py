"""The shapes on which an iteration is timed."""

from tests.mixtures import Shape

SHAPES = [
    Shape(*shape)
    for shape in [
        ("full", 300, 2, 3),
        ("full", 2003, 3, 4),
        ("full", 2_000_003, 1, 2),
        ("full", 400_009, 2, 7),
        ("full", 60_013, 13, 11),
        ("full", 20_011, 7, 64),
        ("full", 20_011, 53, 6),
        ("full", 10_007, 200, 3),
        ("tied", 311, 4, 3),
        ("tied", 200_003, 9, 5),
        ("tied", 40_009, 70, 24),
        ("diag", 307, 5, 2),
        ("diag", 300_007, 6, 9),
        ("diag", 40_009, 70, 24),
        ("diag", 20_011, 200, 64),
        ("spherical", 1_000_003, 3, 5),
        ("spherical", 30_011, 131, 17),
        ("counts", 300, 5, 2),
        ("counts", 500_000, 10, 4),
        ("counts", 50_021, 150, 18),
        ("sparse", 60_013, 25_013, 24),
        ("sparse", 20_011, 20_011, 5),
    ]
]
DIRICHLET_SHAPES = [
    Shape("dirichlet", 300, 130, 4),
    Shape("dirichlet", 100_003, 20, 5),
    Shape("dirichlet", 10_007, 500, 12),
    Shape("sparse dirichlet", 20_011, 20_011, 5),
]


def steps_for(shape):
    """Enough to be timed, for every contender."""
    return 1000 if shape.rows * shape.columns < 10_000 else 50 if shape.rows < 5000 else 5

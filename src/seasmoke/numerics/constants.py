"""Constants that more than one part needs."""

GRAVITY = 9.80665  # m/s²
ZERO_CELSIUS = 273.15  # K
RADIATED = 0.3  # the share of a flame's heat that leaves as radiation
SEA_WATER = 1025.0  # kg/m³
RULER = 2**20  # m; each tile of the sea fits it a whole number of times, which lets kernels place far points exactly
STEFAN_BOLTZMANN = 5.670374e-8  # W/m²/K⁴
GOLDEN_ANGLE = 2.399963229728653  # rad

"""Constants that more than one part needs."""

GRAVITY = 9.80665  # m/s²
ZERO_CELSIUS = 273.15  # K
RADIATED = 0.3  # the share of a flame's heat that leaves as radiation
THINNEST = 0.86  # the largest share of its density that air loses to heat: about 1,800 °C
GAS_CONSTANT = 287.05  # J/kg/K, of dry air
SNOW_COLOR = (0.86, 0.88, 0.9)  # linear
CONTRAST = 3.912023005428146  # ln 50, the optical depth at the range of visibility
SEA_WATER = 1025.0  # kg/m³
RULER = 2**20  # m; each tile of the sea fits it a whole number of times, which lets kernels place far points exactly
STEFAN_BOLTZMANN = 5.670374e-8  # W/m²/K⁴
GOLDEN_ANGLE = 2.399963229728653  # rad

"""Constants of nature that more than one part needs."""

GRAVITY = 9.80665  # m/s²
ZERO_CELSIUS = 273.15  # K
RADIATED = 0.3  # the share of a flame's heat that leaves as radiation

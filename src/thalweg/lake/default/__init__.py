"""The default lake model: a calibrated water column, corrected by regression."""

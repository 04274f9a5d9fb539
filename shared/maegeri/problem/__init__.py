"""Encodings and objective terms: genomes in, objectives out."""

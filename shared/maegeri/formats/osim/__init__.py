"""OpenSim's model files, from version 2.3 to 4. See docs/reference/opensim.md."""

from maegeri.formats.osim.reading import read_osim

__all__ = ["read_osim"]

"""Reflex controllers: delayed sensors drive muscles, in some phases of each leg's gait."""

"""The island-model evolutionary search. Knows no physics."""

"""Missions: their terms, the referee who holds a game to them, and where they are found."""

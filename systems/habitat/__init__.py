"""Ground that agents live on: cells of terrain and food, under daylight and a drifting climate."""

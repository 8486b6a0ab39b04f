"""Bodies made of cells on a grid of squares, which take turns to feed, fight, breed and move."""

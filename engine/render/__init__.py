"""Drawing. Only `drawables`, `colours`, `camera` and `frame` are free of OpenGL."""

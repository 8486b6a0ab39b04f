"""Drawing. Only `context`, `canvas` and `studio` touch OpenGL."""

"""Drawing. Only `context`, `canvas` and `backdrop` touch OpenGL."""

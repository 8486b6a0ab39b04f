"""The ImGui panels, one to a file."""

"""The components and systems that only this world can use."""

"""The engine. It knows no world; `public` lists what worlds and mods may use."""

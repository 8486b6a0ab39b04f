import pytest

from animalcule.engine.player.panel_parts import file_stem


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Rostax ferax", "rostax-ferax"),
        ("../a/b: c?", "a-b-c"),
        ("Zoë", "zoë"),
        ("?!", "agent"),
        ("NUL", "nul-agent"),
        ("x" * 300, "x" * 60),
    ],
)
def test_any_name_suggests_a_usable_file_name(name, stem):
    assert file_stem(name, "agent") == stem

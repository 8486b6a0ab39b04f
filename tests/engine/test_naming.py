import pytest

from animalcule.engine.naming import file_stem


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Rostax ferax", "rostax-ferax"),
        ("../a/b: c?", "a-b-c"),
        ("Zoë", "zoë"),
        ("../My: 粘菌?", "my-粘菌"),
        ("?!", "agent"),
        ("NUL", "nul-agent"),
        ("x" * 300, "x" * 60),
    ],
)
def test_any_name_suggests_a_usable_file_name(name, stem):
    assert file_stem(name, "agent") == stem

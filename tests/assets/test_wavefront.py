"""OBJ files that Blender would misread in silence."""

import pytest

from assets.formats.wavefront import restate

NBSP = "\N{NO-BREAK SPACE}"
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def restated(folder, text):
    (folder / "a.obj").write_text(text, "utf-8")
    clean, _ = restate(folder / "a.obj", folder, with_materials=True)
    return [file.read_text("utf-8") for file in (clean, clean.with_suffix(".mtl"))]


def test_no_break_spaces_are_spaces_except_within_names(tmp_path):
    (tmp_path / f"my{NBSP}mug.mtl").write_text("newmtl m\nKd 0,5 0 0\n".replace(" ", NBSP), "utf-8")
    text = " mtllib my mug.mtl\nv 0 -1e-3 0 # stray\n" + CORNERS
    obj, mtl = restated(tmp_path, text.replace(" ", NBSP))
    assert "\nv 0 -1e-3 0 #" in obj
    assert CORNERS in obj
    assert "Kd 0.5 0 0" in mtl


@pytest.mark.parametrize(
    "end", ["f", "f 1 2 ", "f 1/1 2/2 3", "f 1//1 2//2 3//", "f 1/1/1 2/2/2 3/3", "v 0 1."]
)
def test_a_file_that_stops_within_a_statement_is_refused(tmp_path, end):
    with pytest.raises(ValueError, match="cut short"):
        restated(tmp_path, CORNERS + end)


@pytest.mark.parametrize("end", ["f 3 2 1", "f -1/1 -2/12 -3/3 # last", "f 1// 2// 3//", "f 1 2\n", "# f 1"])
def test_a_whole_file_needs_no_last_line_end(tmp_path, end):
    assert end in restated(tmp_path, CORNERS + end)[0]

"""Users' names stay text in every output."""

import json

import pytest
from solver.test_fuzz import FILES, XCSP

from antroute import solve
from antroute.cli import main
from antroute.drawing.style import png
from antroute.solver.pictures.runs import pictures

NAME = "=1+1 <script> $x^$ [red]東京"  # as mathematics, this would not draw
NAMED = {
    "cities.csv": f"name,x,y\n{NAME},0,0\nB,9,1\nC,8,7\nD,1,6\n",
    "a.stp": f"a,b,weight\n{NAME},q,4\nq,r,1\n",
    "a.xml": XCSP.format('<var id="&lt;script>$x^$"> 1 2 </var>', ""),
}


@pytest.mark.parametrize("name", NAMED)
def test_names_in_a_file_reach_the_terminal_and_the_page(tmp_path, capsys, name):
    (path := tmp_path / f"{NAME}{name}").write_text(NAMED[name], encoding="utf-8")
    options = ["--k", "2"] * (name == "a.stp")
    assert main(["solve", str(path), "--iterations", "1", "--out", str(tmp_path), *options]) == 0
    assert capsys.readouterr().out.count("$x^$") == 2
    folder = tmp_path / f"{path.stem}-1"
    assert json.loads((folder / "result.json").read_bytes())["name"] == path.stem
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script> $" not in page
    assert "<script>$" not in page


@pytest.mark.parametrize("name", ["changing.tsp", "a.col", "a.graph", "a.dat", "shop.txt", "a.tw"])
def test_a_files_own_name_is_drawn_as_it_is(tmp_path, name):
    problem, options, texts = FILES[name]
    (path := tmp_path / f"{NAME}{name}").write_text(texts[0])
    picture = pictures(solve(path, problem, iterations=2, **options))["solution"]
    assert picture.axes[0].get_title("left").startswith(NAME)
    assert png(picture).startswith(b"\x89PNG")

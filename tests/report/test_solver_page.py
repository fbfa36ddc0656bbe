import networkx as nx
import pytest
from report.browsing import command

pytestmark = pytest.mark.filterwarnings("error")


def test_the_solver_has_a_page_that_its_folder_can_remake(tmp_path, visit):
    instance, edges = tmp_path / "five.col", nx.mycielski_graph(5).edges  # it needs five colours
    instance.write_text("p edge 23 71\n" + "".join(f"e {a + 1} {b + 1}\n" for a, b in edges))
    options = "--iterations", 2, "--seeds", 2, "--evaporation", "0.1,0.5"
    command("solve", instance, *options, "--out", tmp_path)
    file = tmp_path / "five-1" / "report.html"
    written = file.read_bytes()
    file.unlink()
    tab = visit(command("report", file.parent)["path"])
    assert file.read_bytes() == written
    assert "found a colouring with 5 colours" in tab.inner_text(".finding")
    rows = tab.locator(".rows").first.locator("tbody th").all_inner_texts()
    assert [row.partition(", ")[2] for row in rows] == ["evaporation 0.1", "evaporation 0.5"]
    assert tab.locator("img").count() == len(list(file.parent.glob("*.png"))) > 0

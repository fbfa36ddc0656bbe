"""Figures and tables for a paper."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from report.browsing import command

from antroute import plots, report
from antroute.cli import main
from antroute.report.text.latex import latex
from antroute.report.text.tables import TextTable

pytestmark = pytest.mark.filterwarnings("error", "ignore:Glyph")


def overflow(figure):
    """How far anything reaches past the figure's edges, in points."""
    drawn = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    width, height = figure.get_size_inches()
    return 72 * max(-drawn.x0, -drawn.y0, drawn.x1 - width, drawn.y1 - height)


def test_a_figure_is_a_column_wide_with_truetype_fonts(comparison, tmp_path):
    options = "--export", "pdf,svg", "--only", "over-time", "--width", "8.5cm", "--out", tmp_path
    files = command("report", comparison.folder, *options)["files"]
    assert files == [str(tmp_path / f"over-time.{suffix}") for suffix in ("pdf", "svg")]
    pdf = (tmp_path / "over-time.pdf").read_bytes()
    assert (b"/FontFile2" in pdf, b"/Type3" in pdf) == (True, False)
    width = ElementTree.parse(files[1]).getroot().get("width")
    assert float(width.removesuffix("pt")) == pytest.approx(8.5 / 2.54 * 72)


def test_nothing_is_clipped_at_a_columns_width(comparison, grid):
    with plots.at_width("column"):
        figures = [draw(comparison) for draw in (plots.over_time, plots.delays)]
        figures.append(plots.trails(comparison, "$\\bad{$", "</script>"))
        figures += [plots.link_load(comparison), plots.curves(grid), plots.heat_maps(grid)]
    figures.append(resized := plots.over_time(comparison))
    resized.set_size_inches(3.4, 5)
    for figure in figures:
        FigureCanvasAgg(figure).draw()
        assert (figure.get_figwidth(), overflow(figure) < 1) == (3.4, True)


def test_latex_keeps_users_text_as_text():
    table = TextTable("two\nlines", ["name", "loss"], [["[a_b] \\input{x} &", "1 ± 2%"]])
    assert latex(table).splitlines()[:6] == [
        "% two lines",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"name & loss \\",
        r"\midrule",
        r"{[}a\_b{]} \textbackslash{}input\{x\} \& & 1 $\pm$ 2\% \\",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_sets_the_tables(grid, comparison, tmp_path):
    files = report.export(grid, tmp_path / "grid", "tex")
    files += report.export(comparison, tmp_path, "tex", only=["summary", "differences"])
    body = "\n\n".join(rf"\input{{{file.relative_to(tmp_path)}}}" for file in files)
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(rf"{opening}{body}\end{{document}}")
    typeset = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "paper"]
    subprocess.run(typeset, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--export eps", "choose from pdf, svg, png, tex"),
        ("--export tex --only link", "did you mean 'links'"),
        ("--export pdf --width 85", "give column, page, or"),
        ("--width page", "--width needs --export"),
    ],
)
def test_a_wrong_export_is_explained(comparison, capsys, options, message):
    assert main(["report", str(comparison.folder), *options.split()]) == 2
    assert message in capsys.readouterr().err

import numpy as np
from PIL import Image, ImageColor

from antroute import plots
from antroute.drawing.style import EVENT, SHADE, png
from plots import redraw


def test_the_manuals_pictures_keep_their_tints(comparison, tmp_path, monkeypatch):
    monkeypatch.setattr(redraw, "FOLDER", tmp_path)
    (tmp_path / "full.png").write_bytes(picture := png(plots.over_time(comparison)))
    redraw.save("reduced", picture)
    full, reduced = (
        np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB"))
        for name in ("full", "reduced")
    )
    for tint in map(ImageColor.getrgb, (EVENT, SHADE, "white")):
        assert np.unique(reduced[(full == tint).all(axis=2)], axis=0).tolist() == [list(tint)]

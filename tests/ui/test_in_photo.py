"""A face shown in its photo, with the caption."""

import base64
from dataclasses import replace

import numpy as np
from photo_support import some_scenes
from support import crowd

from pll_core.data.boxes import in_pixels
from pll_core.data.pictures import decode
from pll_core.ui.widgets import in_photo, item


def test_the_outline_lies_around_the_face_and_the_caption_stays_text(tmp_path):
    dataset = some_scenes(tmp_path, [12])
    (photo,) = dataset.photos
    drawn = decode(base64.b64decode(in_photo.outlined_url(dataset, 1, 720).partition(",")[2]))
    changed = np.abs(np.array(drawn, int) - np.array(decode(photo.picture.read()))).max(2) > 80
    rows, columns = np.nonzero(changed)
    x, y, w, h = in_pixels(dataset.boxes[1], photo.size)
    margins = x - columns.min(), y - rows.min(), columns.max() - x - w, rows.max() - y - h
    assert all(2 <= margin <= 10 for margin in margins)
    assert not changed[y + 2 : y + h - 2, x + 2 : x + w - 2].any()

    marked = replace(dataset, photos=(replace(photo, caption="<b>Zoë</b> & co", picture=None),))
    html = item.whole(marked, 1)
    assert "&lt;b&gt;Zoë&lt;/b&gt; &amp; co" in html
    assert html.count("<img") == 1


def test_an_item_that_is_on_no_photo_has_none():
    dataset = crowd([0.8, 0.6, 0.5], n=10)
    assert (in_photo.outlined_url(dataset, 0, 720), in_photo.words_of(dataset, 0)) == (None, "")

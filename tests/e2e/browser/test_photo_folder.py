"""From a folder of captioned photos to sidecars, with more photos on the way."""

import zipfile

from driving import choose, download, go, press, see, settled, tab, upload
from photo_jobs import portraits


def test_a_folder_becomes_named_faces_and_sidecars(face_models, server, page, tmp_path, write):
    photos = portraits(tmp_path / "archive" / "a.jpg", "collins", "hopper").parent
    portraits(photos / "b.jpg", "hopper")
    rows = "photo,caption\na.jpg,Eileen Collins and Grace Hopper.\nb.jpg,Grace Hopper."
    files = write("captions.csv", rows), write("names.txt", "Eileen Collins\nGrace Hopper")
    page.goto(server.start().url)
    see(page, "Or name the faces in a folder")
    upload(page, *files)
    see(page, "Found no file, or several, for 2 photos")
    page.get_by_label("A folder of photos", exact=True).fill(str(photos))
    press(page, "Use this folder")
    see(page, "Captions in tables")
    press(page, "Find the faces")
    page.wait_for_url("**/disambiguate*")
    page.reload()
    see(page, "Mean confidence")

    go(page, "Data")
    tab(page, "Add data")
    more = portraits(tmp_path / "more" / "c.jpg", "collins", side=160)
    upload(page, more, write("more/c.txt", "Eileen Collins in 1995."))
    press(page, "Find the faces")
    settled(page)
    page.reload()
    see(page, "1 new item, 1 new photo")
    press(page, "Add to the project")
    see(page, "1 new item, 1 new photo")
    page.get_by_role("button", name="Undo").wait_for()

    go(page, "Deliver")
    choose(page, "Format", "XMP sidecars")
    see(page, "A zip with a small file for each photo")
    with zipfile.ZipFile(download(page, "Download")) as sidecars:
        assert sidecars.namelist() == ["a.jpg.xmp", "b.jpg.xmp", "c.jpg.xmp"]
        assert b"<mwg-rs:Name>Eileen Collins<" in sidecars.read("c.jpg.xmp")

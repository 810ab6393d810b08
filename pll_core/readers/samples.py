"""The sample sets that ship with the app."""

from dataclasses import dataclass
from pathlib import Path

from pll_core.data.dataset import Dataset
from pll_core.features.encoders.embed import BUILTIN
from pll_core.readers.load import load
from pll_core.runtime.atomic_files import app_folder
from pll_core.runtime.progress import Progress, silent


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    blurb: str
    annotations: str
    items: tuple[str, ...] = ()
    boxed: bool = False  # its items are boxes on photos, and it has a list of names

    @property
    def folder(self) -> Path:
        return app_folder() / "sample_data" / self.name

    def load(self, progress: Progress = silent) -> Dataset:
        """Load the sample with the built-in encoder, so that it needs no download."""
        dataset = load(
            self.folder / self.annotations,
            items=[self.folder / name for name in self.items],
            truth=self.folder / "truth.csv",
            boxes=self.folder / "boxes.csv" if self.boxed else None,
            names=self.folder / "names.txt" if self.boxed else None,
            image_encoder=BUILTIN,
            progress=progress,
        )
        dataset.receipt.notes.insert(0, "This is a sample: its annotations are simulated.")
        return dataset


SAMPLES = (
    Sample(
        "scenes",
        "Face naming",
        "Drawn group photos with captions. Which face is whose, and who is not named?",
        "captions.csv",
        ("photos.zip",),
        boxed=True,
    ),
    Sample(
        "digits",
        "Image tags",
        "Twelve simulated annotators tag handwritten digits. Whom can you trust?",
        "votes.csv",
        ("items.csv", "pictures.zip"),
    ),
    Sample(
        "points",
        "Points in a plane",
        "Four clouds with false candidates mixed in. Small enough to follow by eye.",
        "candidates.csv",
    ),
)

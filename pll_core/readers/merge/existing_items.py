"""Matching files that are added to a project with the items that it has already."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from pll_core.data.dataset import Dataset
from pll_core.data.pictures import Picture
from pll_core.data.receipt import ADDED_BEFORE, Receipt
from pll_core.readers.merge.join_items import all_items, attach_ids
from pll_core.readers.records.file_content import FileContent, ItemData
from pll_core.readers.records.media import FileIndex, is_picture_name
from pll_core.readers.records.raw_answers import RawAnswers
from pll_core.readers.tables.categorical import Categorical
from pll_core.runtime.errors import InputError, counted


@dataclass(frozen=True)
class ExistingItems:
    """`dataset` is None for a job that adds to nothing."""

    dataset: Dataset | None

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self.dataset is None else self.dataset.labels

    @cached_property
    def sources(self) -> list[ItemData]:
        """The items' ids and picture paths, as if a file had given them."""
        if (dataset := self.dataset) is None:
            return []
        fields = {"image": Categorical.of(dataset.references)} if dataset.references else {}
        ids = Categorical.distinct(list(dataset.items))
        return [ItemData("the project", ids, len(ids), fields=fields)]

    def drop_repeated_files(self, contents: list[FileContent], receipt: Receipt) -> None:
        """Drop the answers of files that were added before, if other files stand beside them.

        They would count twice if anonymous, or undo corrections that came since. Where every file
        was added before, they stay, so that the project can say what they would change.
        """
        files = [] if self.dataset is None else self.dataset.receipt.files
        names = {file.digest: file.name for file in reversed(files)}
        repeated = [content for content in contents if content.receipt.digest in names]
        for content in repeated if len(repeated) < len(contents) else ():
            receipt.read += (size := int(content.answers.sizes.sum()))
            receipt.dropped[ADDED_BEFORE] += size
            name, earlier = content.receipt.name, names[content.receipt.digest]
            content.notes = [
                f"The answers in {name} were added before{f', as {earlier}' * (earlier != name)}, "
                "and were left out. Add that file alone to see if the project differs from it."
            ]
            content.answers, content.labels, content.offered = RawAnswers.joined([]), [], {}
            content.receipt.digest = ""

    def with_metadata_apart(self, new: Dataset) -> Dataset:
        """The new data without numeric metadata, such as a year, among its features.

        A project that has features gains only those that are named as such, or look like them.
        """
        present = self.dataset
        if present is None or present.features is None or new.metadata_table is None:
            return new
        metadata = set(new.metadata_table.column_names) - set(present.feature_names)
        kept = [at for at, name in enumerate(new.feature_names) if name not in metadata]
        if new.features is None or len(kept) == len(new.feature_names):
            return new
        if not kept:
            return new.without_features()
        files = [replace(file, columns=dict(file.columns)) for file in new.receipt.files]
        for roles in (file.columns for file in files):
            if left := [name for name in roles.pop("features", ()) if name not in metadata]:
                roles["features"] = left
        return new.updated(
            features=new.features[:, kept],
            feature_names=tuple(new.feature_names[at] for at in kept),
            receipt=replace(new.receipt, files=files, notes=new.receipt.lasting_notes),
        )

    def attach_ids(self, data: ItemData, annotated: list[ItemData], receipt: Receipt) -> None:
        """Ids that nothing knows are new items. Rows without ids must fit one order of items."""
        everything = self.sources + annotated
        if data.ids is not None:
            attach_ids(data, everything, all_items(everything), receipt, may_be_new=True)
            return
        orders = [s for s in (annotated, everything) if s and len(all_items(s)) == data.size]
        tried = [replace(data) for _ in orders]
        for trial, sources in zip(tried, orders, strict=True):
            attach_ids(trial, sources, all_items(sources), receipt)
        if not tried or list(tried[0].known_ids) != list(tried[-1].known_ids):
            added = f", and the added answers {len(all_items(annotated)):,}" * bool(annotated)
            raise InputError(
                f"{data.name} has {counted(data.size, 'row')} and no ids, so it is not clear which "
                f"items they are: the project has {self.sources[0].size:,}{added}. "
                'Give the rows ids, in an "item" column.'
            )
        data.ids = tried[0].ids

    def named_by(
        self, labelled: list[ItemData], files: list[tuple[str, Picture]], tables: list[ItemData]
    ) -> list[ItemData]:
        """The items that only known labels or picture files speak of.

        Without any table, a picture of no known item is a new item, named like the others.
        """
        if (dataset := self.dataset) is None:
            return []
        ids = [item for data in labelled for item in data.known_ids if item in dataset.positions]
        index, paths = FileIndex(files), dataset.references or dataset.items
        pairs = zip(dataset.items, paths, strict=True) if files else ()
        found = {
            item: file for item, path in pairs if (file := index.find(path) or index.find(item))
        }
        matched = set(found.values())
        spare = [] if tables else [name for name, file in files if file not in matched]
        new = spare
        if not any(map(is_picture_name, dataset.items[:20])):
            new = [str(PurePosixPath(name).with_suffix("")) for name in spare]
        listed = Categorical.distinct(list(dict.fromkeys([*ids, *found])))
        named = [ItemData("", listed, len(listed))] if len(listed) else []
        if new:
            fields = {"image": Categorical.of(spare)}
            named.append(ItemData("", Categorical.of(new), len(new), fields=fields))
        return named

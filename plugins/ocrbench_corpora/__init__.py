"""Corpora of labelled mentions: brat folders, and SympTEMIST's TSV with the texts that it names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import ocrbench
from ocrbench_folders import open_folder

Typed = Sequence[tuple[str, ocrbench.Mention]]


class CorpusOptions(ocrbench.Options):
    """`label` is the type of entity that counts as a symptom, where the corpus has several."""

    label: str | None = None


class Brat(ocrbench.DatasetSource):
    """A folder of .txt files, each with brat's .ann beside it."""

    name = "brat"
    Options = CorpusOptions
    options: CorpusOptions

    @classmethod
    def accepts(cls, location: str) -> bool:
        return any(any(Path(location).glob(f"{depth}*.[aA][nN][nN]")) for depth in ("", "*/"))

    def open(self, location: str) -> ocrbench.Dataset:
        root = Path(location).absolute()
        dataset = open_folder(root)
        files = {
            ocrbench.name_key(file.relative_to(root).with_suffix("").as_posix()): file
            for file in ocrbench.files_under(root)
            if file.suffix.lower() == ".ann"
        }
        mentions, problems = {}, list(dataset.problems)
        for document in dataset.documents:
            try:
                if file := files.pop(ocrbench.name_key(document.doc_id), None):
                    mentions[document.doc_id] = ocrbench.read_brat(file, document.truth)
            except ocrbench.InputError as error:
                problems.append(str(error))
        problems += [f"{file.relative_to(root)} has no .txt beside it" for file in files.values()]
        documents = _labelled(dataset.documents, mentions, self.options.label)
        return ocrbench.Dataset(dataset.name, documents, tuple(problems))


class Symptemist(ocrbench.DatasetSource):
    """SympTEMIST's TSV of mentions, with the .txt files that it names."""

    name = "symptemist"

    class Options(CorpusOptions):
        texts: Path | None = None

    options: Options

    @classmethod
    def accepts(cls, location: str) -> bool:
        return ocrbench.is_mention_table(Path(location))

    def open(self, location: str) -> ocrbench.Dataset:
        table = Path(location).absolute()
        folder = self.options.texts or table.parent
        files = defaultdict(list)
        for file in ocrbench.files_under(folder):
            files[ocrbench.name_key(file.name)].append(file)
        rows = defaultdict(list)
        for row in ocrbench.read_mention_table(table):
            rows[row.filename].append(row)
        documents, mentions, problems = [], {}, []
        for name, own in rows.items():
            try:
                truths = set(map(ocrbench.read_text, files[ocrbench.name_key(f"{name}.txt")]))
                if len(truths) != 1:
                    raise ocrbench.InputError(
                        f"{len(truths) or 'no'} files in {folder} are named {name}.txt: "
                        f"name the folder of texts, as in {table.name}:texts=FOLDER"
                    )
                documents.append(ocrbench.Document(name, truths.pop(), table.stem))
                mentions[name] = [(row.label, row.within(documents[-1].truth)) for row in own]
            except ocrbench.InputError as error:
                problems.append(str(error))
        return ocrbench.Dataset(
            table.stem, _labelled(documents, mentions, self.options.label), tuple(problems)
        )


def _labelled(
    documents: Iterable[ocrbench.Document], mentions: Mapping[str, Typed], label: str | None
) -> tuple[ocrbench.Document, ...]:
    kinds = {kind.casefold(): kind for own in mentions.values() for kind, _ in own}
    if (label.casefold() not in kinds) if label else len(kinds) > 1:
        raise ocrbench.InputError(
            f"the corpus has the entity types {', '.join(sorted(kinds.values()))}: "
            "name the one for symptoms, as in PATH:label=TYPE"
        )

    def labelled(document: ocrbench.Document) -> ocrbench.Document:
        own = [
            one for kind, one in mentions[document.doc_id] if kind.casefold() == (label or kind).casefold()
        ]
        ordered = tuple(sorted(dict.fromkeys(own), key=lambda one: (one.start, one.end)))
        return replace(document, labels=replace(document.labels or ocrbench.Labels(), mentions=ordered))

    return tuple(labelled(document) if document.doc_id in mentions else document for document in documents)


@ocrbench.hookimpl
def ocrbench_datasets() -> list[type[ocrbench.DatasetSource]]:
    return [Brat, Symptemist]

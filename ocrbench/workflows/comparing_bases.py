"""`compare-kbs`: how well each knowledge base and linker links a corpus's labelled mentions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ocrbench.datasets.opening import DatasetLike
from ocrbench.defaults import CANDIDATES, NGRAMS
from ocrbench.documents import NO_CODE
from ocrbench.errors import InputError
from ocrbench.intervals import Interval, ratio_interval
from ocrbench.knowledge.bases import KnowledgeBase
from ocrbench.knowledge.linking import Linker
from ocrbench.registry import Registry
from ocrbench.run_folder import PathLike
from ocrbench.specs import one_or_many
from ocrbench.workflows.symptemist import labelled_corpus


@dataclass(frozen=True)
class Linking:
    """Shares of the gold mentions. `covered` ones have a code that the knowledge base holds."""

    kb: str
    linker: str
    names: int
    mentions: int
    covered: float
    accuracy: float
    accuracy_interval: Interval | None
    in_top_k: float
    unlinked: float


def compare_kbs(
    corpus: DatasetLike,
    kbs: str | Sequence[str],
    linkers: str | Sequence[str] = NGRAMS,
    *,
    top_k: int = CANDIDATES,
    threshold: float | None = None,
    plugins: Iterable[PathLike] = (),
) -> list[Linking]:
    """Link the gold mentions, so that recognition plays no part, with each knowledge base and linker."""
    if top_k < 1 or not 0 <= (threshold or 0) <= 1:
        raise InputError("top-k must be at least 1, and the threshold from 0 to 1")
    gold = [
        (document.truth[mention.start : mention.end], mention.code, document.doc_id)
        for document in labelled_corpus(corpus, Registry.discover(plugins))
        for mention in (document.labels and document.labels.mentions) or ()
        if mention.code
    ]
    if not gold:
        raise InputError("the corpus's mentions have no codes, so links cannot be scored")
    bases = {str(spec): KnowledgeBase.open(str(spec)) for spec in one_or_many(kbs)}
    # A retired code is the same concept in every base, though only an ontology says so.
    merged = KnowledgeBase([source for base in bases.values() for source in base.sources])
    texts, codes, documents = zip(*gold, strict=True)
    wanted = list(map(merged.current, codes))
    results = []
    for spec, base in bases.items():
        held = {*map(merged.current, base.codes), NO_CODE}
        for method in one_or_many(linkers):
            linker = Linker(base, method, threshold)
            ranked = linker.candidates(texts, top_k)
            links = [merged.current(linker.accepted(candidates) or NO_CODE) for candidates in ranked]
            right = [link == code for link, code in zip(links, wanted, strict=True)]
            offered = (
                {link, *(merged.current(one.code) for one in own)}
                for link, own in zip(links, ranked, strict=True)
            )
            interval = ratio_interval(right, [1] * len(right), documents)
            results.append(
                Linking(
                    spec,
                    method,
                    names=len(base.names),
                    mentions=len(gold),
                    covered=fmean(code in held for code in wanted),
                    accuracy=fmean(right),
                    accuracy_interval=interval and (max(interval[0], 0.0), min(interval[1], 1.0)),
                    in_top_k=fmean(code in own for code, own in zip(wanted, offered, strict=True)),
                    unlinked=links.count(NO_CODE) / len(links),
                )
            )
    return results

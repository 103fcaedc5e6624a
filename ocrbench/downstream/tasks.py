"""The three MedStruct-S tasks: key discovery, key-conditioned QA and end-to-end pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocrbench.documents import Pair
from ocrbench.downstream.matching import align_keys, approximate, count_keys, exact
from ocrbench.extractors import Query
from ocrbench.rates import Summable, rate


@dataclass(frozen=True)
class TaskCounts(Summable):
    """Counts for one document, or summed over many. Rates derive from them, so they are micro-averages."""

    predicted: int = 0
    gold: int = 0
    keys_exact: int = 0
    keys_approximate: int = 0
    asked: int = 0
    answers_exact: int = 0
    answers_approximate: int = 0
    asked_non_null: int = 0
    non_null_exact: int = 0
    non_null_approximate: int = 0
    pairs_exact: int = 0
    pairs_approximate_value: int = 0
    pairs_approximate: int = 0

    @property
    def pair_f1(self) -> float | None:
        return rate(2 * self.pairs_exact, self.predicted + self.gold)

    def rates(self, keys_given: bool = False) -> dict[str, float | None]:
        """Every score by name. A rate of nothing is None, as is key discovery where the keys were given."""
        both = self.predicted + self.gold
        shares = {
            "key_precision": (self.keys_exact, self.predicted),
            "key_recall": (self.keys_exact, self.gold),
            "key_f1": (2 * self.keys_exact, both),
            "key_precision_approximate": (self.keys_approximate, self.predicted),
            "key_recall_approximate": (self.keys_approximate, self.gold),
            "key_f1_approximate": (2 * self.keys_approximate, both),
            "qa_accuracy": (self.answers_exact, self.asked),
            "qa_accuracy_approximate": (self.answers_approximate, self.asked),
            "qa_non_null_accuracy": (self.non_null_exact, self.asked_non_null),
            "qa_non_null_accuracy_approximate": (self.non_null_approximate, self.asked_non_null),
            "pair_precision": (self.pairs_exact, self.predicted),
            "pair_recall": (self.pairs_exact, self.gold),
            "pair_f1": (2 * self.pairs_exact, both),
            "pair_f1_approximate_value": (2 * self.pairs_approximate_value, both),
            "pair_f1_approximate": (2 * self.pairs_approximate, both),
        }
        return {
            name: None if keys_given and name.startswith("key_") else rate(part, whole)
            for name, (part, whole) in shares.items()
        }


def score_tasks(
    predicted: Sequence[Pair],
    gold: Sequence[Pair],
    queries: Sequence[Query] | None = None,
    gold_fields: bool = False,
) -> TaskCounts:
    """One document's counts. QA asks for `queries`; with none, or with `gold_fields`, for the gold keys."""
    aligned = [(predicted[place], gold[index]) for index, place in align_keys(predicted, gold).items()]
    same_key = [(found.value, right.value) for found, right in aligned if exact(found.key, right.key)]
    answers = _answers(predicted, gold, queries, gold_fields)
    non_null = [(found, right) for found, right in answers if right]
    return TaskCounts(
        predicted=len(predicted),
        gold=len(gold),
        keys_exact=count_keys(predicted, gold, exact),
        keys_approximate=count_keys(predicted, gold, approximate),
        asked=len(answers),
        answers_exact=sum(exact(*answer) for answer in answers),
        answers_approximate=sum(approximate(*answer) for answer in answers),
        asked_non_null=len(non_null),
        non_null_exact=sum(exact(*answer) for answer in non_null),
        non_null_approximate=sum(approximate(*answer) for answer in non_null),
        pairs_exact=sum(exact(*values) for values in same_key),
        pairs_approximate_value=sum(approximate(*values) for values in same_key),
        pairs_approximate=sum(approximate(found.value, right.value) for found, right in aligned),
    )


def _answers(
    predicted: Sequence[Pair], gold: Sequence[Pair], queries: Sequence[Query] | None, gold_fields: bool
) -> list[tuple[str, str]]:
    """The predicted and the gold value of each field that is asked for. Null is the empty string."""
    key_of = {alias: query.key for query in queries or () for alias in query.aliases}
    key_of |= {query.key: query.key for query in queries or ()}
    found = {key_of.get(pair.key, pair.key): pair.value for pair in predicted}
    right = {
        key_of.get(pair.key, pair.key): "" if exact(pair.value, "null") else pair.value.strip()
        for pair in gold
    }
    asked = right if queries is None or gold_fields else [query.key for query in queries]
    return [(found.get(key, ""), right.get(key, "")) for key in asked]

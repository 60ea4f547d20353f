"""The selection study: which variants format=auto needs, their costs, and how well it chooses."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from figures import Book, Case
from fit import dot, fit_costs
from suites import GPU_FORMATS, OURS

# Of the model's file.
MODEL_VERSION = 1
FEATURES = ("launches", "bytes", "positions", "rows", "gathers", "detours")

FALLBACK = "csr-adaptive"
RULED = ("crsd", "tiled")
# By device, the suites that its model is fitted to.
CORPORA = {"gpu": ("large", "large-f32", "small"), "cpu": ("cpu-formats",)}

CLOSE_ENOUGH = 1.01

# By variant, the microseconds that one of each feature costs.
Model = dict[str, list[float]]


@dataclass
class Subject:
    """One matrix at one precision, and our variants on it."""

    source: str
    case: Case
    reason: str | None = None  # for auto's choice, if that was measured

    def family(self) -> str:
        """The first word of the name, which a matrix shares with its tile and its siblings."""
        name = re.sub(r"^tile:\d+:", "", self.source)
        return re.split(r"(?<=[A-Za-z])[^A-Za-z]", name)[0]

    def times(self) -> dict[str, float]:
        return {name: time for name in self.case.results if (time := self.case.time(name))}

    def features(self, variant: str) -> list[float]:
        return [self.case.results[variant]["features"][name] for name in FEATURES]

    def is_complete(self) -> bool:
        return self.case.results.keys() >= set(OURS) and FALLBACK in self.times()

    def open_to_auto(self, variants: Iterable[str]) -> list[str]:
        """The library has rules for passing over some formats. auto's reason lists those let in."""
        return [v for v in variants if self.case.time(v) and not self.is_passed_over(v)]

    def is_passed_over(self, variant: str) -> bool:
        name = variant.split(":")[0]
        if name not in RULED or self.reason is None:
            return False
        return not re.search(rf"[:,] {name} \d", self.reason)

    def loss(self, variant: str) -> float:
        times = self.times()
        return times[variant] / min(times.values())

    def choice(self, model: Model) -> str:
        predicted = {v: dot(model[v], self.features(v)) for v in self.open_to_auto(model)}
        return min(predicted, key=predicted.__getitem__, default=FALLBACK)


def corpus(book: Book, device: str = "gpu") -> list[Subject]:
    subjects = []
    for suite in book.on_one_card(CORPORA[device]):
        for source in dict.fromkeys(result["source"] for result in book.records[suite].results):
            results = book.case(suite, source).results
            ours = {
                name: result
                for name, result in results.items()
                if name.split(":")[0] in GPU_FORMATS
                and ("features" in result or "time_us" not in result)
            }
            reason = results.get("auto", {}).get("format_reason")
            subjects.append(Subject(source, Case(ours), reason))
    return subjects


def complete(subjects: Iterable[Subject]) -> list[Subject]:
    """Only where every format was tried is the best known. The others still serve in the fit."""
    return [subject for subject in subjects if subject.is_complete()]


def subset_losses(subjects: Sequence[Subject], variants: Sequence[str]) -> list[float]:
    """If the fastest of these variants were always chosen."""
    return [min(map(s.loss, s.open_to_auto(variants) or [FALLBACK])) for s in subjects]


def ranking(subjects: Sequence[Subject]) -> list[str]:
    """The variants tried on every subject, each the one that adds most to those before it."""
    left = [v for v in subjects[0].case.results if all(v in s.case.results for s in subjects)]
    ranked: list[str] = []
    while left:
        ranked.append(min(left, key=lambda v: mean_loss(subjects, [*ranked, v])))
        left.remove(ranked[-1])
    return ranked


def mean_loss(subjects: Sequence[Subject], variants: Sequence[str]) -> float:
    return geometric_mean(subset_losses(subjects, variants))


def greedy_subset(subjects: Sequence[Subject]) -> list[str]:
    ranked = ranking(subjects)
    goal = CLOSE_ENOUGH * mean_loss(subjects, ranked)
    prefixes = (ranked[:size] for size in range(1, len(ranked) + 1))
    return next(prefix for prefix in prefixes if mean_loss(subjects, prefix) <= goal)


def fit_model(subjects: Sequence[Subject], variants: Sequence[str] = ()) -> Model:
    """For the greedy subset, unless variants are named."""
    model = {}
    for variant in variants or greedy_subset(complete(subjects)):
        if samples := [(s.features(variant), t) for s in subjects if (t := s.case.time(variant))]:
            model[variant] = [float(f"{cost:.4g}") for cost in fit_costs(samples)]
    return model


def families(subjects: Iterable[Subject]) -> set[str]:
    return {subject.family() for subject in complete(subjects)}


def held_out(
    subjects: Sequence[Subject], variants: Sequence[str] = ()
) -> list[tuple[Subject, str]]:
    """The choice for each, by a subset and costs that never saw its family. Needs two families."""
    models = {
        family: fit_model([s for s in subjects if s.family() != family], variants)
        for family in families(subjects)
    }
    return [(s, s.choice(models[s.family()])) for s in complete(subjects)]


def format_and_options(variant: str) -> tuple[str, str]:
    name, *options = variant.split(":")
    return name, " ".join(options)


def model_file(model: Model) -> str:
    variants = []
    for variant, costs in model.items():
        name, options = format_and_options(variant)
        named_costs = dict(zip(FEATURES, costs, strict=True))
        variants.append({"format": name, "options": options, "costs": named_costs})
    return json.dumps({"version": MODEL_VERSION, "variants": variants}, indent=2) + "\n"


def initialiser(model: Model, device: str) -> str:
    """The model as the built-in table of src/format/model.c."""
    lines = []
    for variant, costs in model.items():
        name, options = format_and_options(variant)
        numbers = ", ".join(f"{cost:g}" for cost in costs)
        lines.append(f'{{&hsp_{name.replace("-", "_")}_format, "{options}", {{{numbers}}}}}')
    table = ",\n     ".join(lines)
    return f"static const hsp_model {device}_model = {{\n    {len(model)},\n    {{{table}}},\n}};"

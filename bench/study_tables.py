"""Markdown tables of the selection study."""

from collections.abc import Sequence
from statistics import geometric_mean

import study
from figures import Book, mean_of, ratio
from suites import BATCHES
from tables import ABSENT, number, table


def percent(loss: float) -> str:
    return f"{100 * (loss - 1):.1f}%"


def is_possible(book: Book, device: str = "gpu") -> bool:
    return len(study.families(study.corpus(book, device))) >= 2


def subset_table(book: Book, device: str = "gpu") -> str:
    subjects = study.complete(study.corpus(book, device))
    ranked = study.ranking(subjects)
    kept = study.greedy_subset(subjects)
    rows = []
    for size, variant in enumerate(ranked, 1):
        losses = study.subset_losses(subjects, ranked[:size])
        figures = [percent(geometric_mean(losses)), percent(max(losses))]
        rows.append([f"`{variant}`", str(size), *figures, "yes" if variant in kept else "no"])
    return table(["Variant added", "Size", "Mean loss", "Worst loss", "Kept"], rows)


def cost_table(book: Book) -> str:
    model = study.fit_model(study.corpus(book))
    rows = [[f"`{variant}`", *(f"{c:.3g}" for c in costs)] for variant, costs in model.items()]
    return table(["Variant", *(f"`{name}`" for name in study.FEATURES)], rows)


def held_out_table(book: Book, variants: Sequence[str] = (), device: str = "gpu") -> str:
    subjects = study.corpus(book, device)
    choices = study.held_out(subjects, variants)
    losses = [subject.loss(choice) for subject, choice in choices]
    rows = []
    for subject, choice in sorted(choices, key=lambda pair: -pair[0].loss(pair[1])):
        if subject.loss(choice) > study.CLOSE_ENOUGH:
            best = min(subject.times(), key=subject.loss)
            rows.append([subject.source, f"`{choice}`", f"`{best}`", percent(subject.loss(choice))])
    summary = (
        f"On {len(losses)} matrices of {len(study.families(subjects))} families, the loss is "
        f"{percent(geometric_mean(losses))} in geometric mean and {percent(max(losses))} at worst."
    )
    if not rows:
        return summary
    head = ["Source", "Chosen", "Fastest", "Loss"]
    return f"{summary} These lose over 1%:\n\n{table(head, rows)}"


def width_table(book: Book) -> str:
    subjects = study.corpus(book)
    rows = []
    for variant in BATCHES:
        ratios = {
            s.source: value
            for s in subjects
            if (value := ratio(s.case.time(variant), s.case.time("packed")))
        }
        ends = [pick(ratios, key=ratios.__getitem__) for pick in (min, max) if ratios]
        cells = [f"{number(ratios[source])}, {source}" for source in ends] or [ABSENT] * 2
        option = study.format_and_options(variant)[1]
        rows.append([f"`{option}`", str(len(ratios)), number(mean_of(ratios.values())), *cells])
    return table(["Option", "Matrices", "Geometric mean", "Least", "Most"], rows)

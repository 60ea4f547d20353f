"""What a sweep consists of. Its folder holds sweep.json, and a file per good run under runs/."""

from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path

from . import grids
from .base import JobError, Json, read_json, write_json

VERSION = 1
# Results on disk would no longer be what their names say if one of these changed.
FIXED = ("strong", "weak", "op", "formats", "flags")


@dataclass(frozen=True)
class Run:
    name: str
    ranks: int
    words: list[str]

    def result(self, folder: Path) -> Path:
        return folder / "runs" / f"{self.name}.json"

    def failure(self, folder: Path) -> Path:
        return folder / "runs" / f"{self.name}.failed"


@dataclass(frozen=True)
class Plan:
    directory: str  # where relative paths start
    strong: str = ""
    weak: str = ""
    ranks: list[int] = field(default_factory=lambda: [1, 2, 4])
    formats: list[str] = field(default_factory=lambda: ["auto"])
    transports: list[str] = field(default_factory=lambda: ["auto"])
    op: str = "cg"
    flags: list[str] = field(default_factory=list)
    run_seconds: float = 1800
    project: int = 0
    latency_us: float = 10
    bandwidth_gbs: float = 25

    def studies(self) -> dict[str, str]:
        sources = {"strong": self.strong, "weak": self.weak}
        return {study: source for study, source in sources.items() if source}

    def bench_flags(self, transport: str) -> list[str]:
        formats = ",".join(self.formats)
        return [*self.flags, f"--op={self.op}", f"--formats={formats}", f"--transport={transport}"]

    def timing(self, study: str, ranks: int, transport: str, phases: bool = False) -> Run:
        """Timing the phases slows a run, so they get one of their own."""
        source = self.strong if study == "strong" else grids.grown(self.weak, ranks)
        name = f"{study}-{ranks}-{transport}" + "-phases" * phases
        flags = [*self.bench_flags(transport), *["--phases=on"] * phases]
        return Run(name, ranks, ["bench", *flags, "--", source])

    def projected_parts(self) -> list[int]:
        powers = (2**power for power in range(self.project.bit_length()))
        counts = {*powers, *self.ranks, self.project}
        return sorted(parts for parts in counts if min(self.ranks) <= parts <= self.project)

    def partition(self, study: str, parts: int) -> Run:
        """By the largest job. A weak study's matrix would not fit, so its miniature stands in."""
        strong = study == "strong"
        source = self.strong if strong else grids.grown(grids.miniature(self.weak), parts)
        words = ["partition", f"--parts={parts}", *self.placing_flags(), "--", source]
        return Run(f"{study}-partition-{parts}", max(self.ranks), words)

    def placing_flags(self) -> list[str]:
        """Those that a partition shares with the timings."""
        chosen = []
        for flag, following in zip(self.flags, [*self.flags[1:], ""], strict=False):
            if flag.partition("=")[0] in ("--partitioner", "--device"):
                chosen += [flag] if "=" in flag else [flag, following]
        return chosen

    def runs(self) -> list[Run]:
        timings = [
            self.timing(study, ranks, transport, phases)
            for ranks in self.ranks
            for phases in (False, True)
            for study in self.studies()
            for transport in self.transports
        ]
        parts = self.projected_parts()
        return timings + [self.partition(study, n) for study in self.studies() for n in parts]

    def changed(self, changes: Json, folder: Path) -> "Plan":
        """Ranks and transports that have a result stay, beside those given."""
        has_results = self.studies() and any(folder.glob("runs/*.json"))
        for key in FIXED:
            old = getattr(self, key)
            if has_results and old != "" and changes.get(key, old) != old:
                raise JobError(f"this folder's results are for {key} {old}; use another folder")
        plan = replace(self, **changes)
        for study, ranks, transport in product(self.studies(), self.ranks, self.transports):
            if self.timing(study, ranks, transport).result(folder).exists():
                transports = list(dict.fromkeys([*plan.transports, transport]))
                plan = replace(plan, ranks=sorted({*plan.ranks, ranks}), transports=transports)
        return plan

    def save(self, folder: Path) -> None:
        (folder / "runs").mkdir(parents=True, exist_ok=True)
        write_json(folder / "sweep.json", {"version": VERSION, **asdict(self)})


def load(folder: Path) -> Plan:
    path = folder / "sweep.json"
    if not path.exists():
        raise JobError(f"{folder} holds no sweep; start one with sweep.py --strong or --weak")
    fields = read_json(path)
    if fields.pop("version", None) != VERSION:
        raise JobError(f"{path} is not a sweep of version {VERSION}")
    try:
        return Plan(**fields)
    except TypeError as error:
        raise JobError(f"{path} is damaged: {error}") from None

"""What each suite measures. A source's {NAME} stands for a real matrix in the data folder."""

import re
from dataclasses import dataclass

STENCILS = ("poisson3d:256", "diffusion7:256", "diffusion27:160", "convection7:256")
GENERATED = (*STENCILS, "elasticity:72", "cloud:120", "rmat:22")
# Each is repeated to about 60 million entries.
TILES = (
    "tile:403:{bcsstk18}",
    "tile:108:{cage11}",
    "tile:786:{cavity14}",
    "tile:86:{copter2}",
    "tile:103:{crystm03}",
    "tile:164:{email-Enron}",
    "tile:83:{G2_circuit}",
    "tile:37:{lp1}",
    "tile:476:{memplus}",
    "tile:289:{s3rmt3m3}",
    "tile:339:{wang4}",
)
LARGE = (*GENERATED, *TILES)
SMALL_NAMES = """1138_bus apache1 bcsstk16 bcsstk18 cage11 cavity14 copter2 crystm03 email-Enron
    G2_circuit lp1 memplus nos3 pubmed rajat01 rn50_bg3_90 s3rmt3m3 sherman3 wang4"""
SMALL = tuple("{" + name + "}" for name in SMALL_NAMES.split())
SYSTEMS = (*STENCILS[:3], "elasticity:72", "cloud:120", "diffusion27:32")
SHUFFLED = "cloud-shuffled:120"
CPU_SYSTEM = "poisson3d:128"
CPU_STENCIL = "diffusion7:160"

OURS = ("csr-adaptive", "cmrs", "hyb", "crsd", "packed")
CUSPARSE = ("cusparse-csr", "cusparse-sell", "cusparse-bsr")

REAL_MATRIX = re.compile(r"\{(.*)\}")


@dataclass(frozen=True)
class Job:
    """One process per source, which times the baselines and then the formats."""

    sources: tuple[str, ...]
    formats: tuple[str, ...]
    baselines: tuple[str, ...] = ()
    program: str = "halosparse"
    op: str = "spmv"
    precision: str = "f64"
    device: str = "cuda"
    ranks: int = 1
    threads: int | None = None


SUITES = {
    "large": [Job((*LARGE, SHUFFLED), ("auto", *OURS), CUSPARSE)],
    "large-f32": [Job(LARGE, ("auto", "crsd"), CUSPARSE, precision="f32")],
    "small": [Job(SMALL, ("auto", *OURS), CUSPARSE)],
    "cg": [Job(SYSTEMS, ("auto", "csr-adaptive"), program="cg-vs-textbook")],
    "update": [Job(LARGE, ("auto",), op="update")],
    "cpu": [
        Job(
            (CPU_SYSTEM,),
            ("auto", "csr-adaptive"),
            program="cg-vs-petsc",
            device="cpu",
            ranks=2,
            threads=1,
        ),
        Job((CPU_STENCIL,), ("crsd",), ("csr-adaptive",), device="cpu"),
    ],
}


def label(source: str) -> str:
    return REAL_MATRIX.sub(r"\1", source)

"""What each suite measures. A source's {NAME} stands for a real matrix in the data folder."""

import re
from dataclasses import dataclass, replace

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
# More real patterns at that size, with more circuits and graphs among them.
PATTERNS = (
    "tile:2512:{add32}",
    "tile:231:{airfoil_2d}",
    "tile:238:{bcsstk25}",
    "tile:515:{c-39}",
    "tile:321:{ca-CondMat}",
    "tile:617:{coupled}",
    "tile:132:{ex40}",
    "tile:176:{gyro_m}",
    "tile:196:{Na5}",
    "tile:677:{pubmed}",
    "tile:1388:{rajat01}",
    "tile:579:{wiki-Vote}",
)
SMALL_NAMES = """1138_bus apache1 bcsstk16 bcsstk18 cage11 cavity14 copter2 crystm03 email-Enron
    G2_circuit lp1 memplus nos3 pubmed rajat01 rn50_bg3_90 s3rmt3m3 sherman3 wang4"""
SMALL = tuple("{" + name + "}" for name in SMALL_NAMES.split())
SYSTEMS = (*STENCILS[:3], "elasticity:72", "cloud:120", "diffusion27:32")
SHUFFLED = "cloud-shuffled:120"
REAL_MESHES = ("{mesh-3}", "{mesh-solid-2}")
MESHES = (*REAL_MESHES, SHUFFLED)
MESH_CG = ("auto:order=given", "auto:order=locality")
# Solves that end at once, and whose set-up differs only by the order.
ORDER_COSTS = tuple(f"{name}:precond=jacobi:rtol=1" for name in MESH_CG)
CPU_SYSTEM = "poisson3d:128"
CPU_STENCIL = "diffusion7:160"
# For the CPU's cost model: grids from inside the cache to far beyond it, cubic and slender.
CPU_GRIDS = """poisson2d:200 poisson2d:1500 poisson3d:24 poisson3d:128 diffusion7:24 diffusion7:128
    diffusion27:16 diffusion27:72 convection7:32 convection7:128 jumps:96 layers:48 upwind:80
    tets:20 tets:80 elasticity:12 elasticity:40 elasticity:400,4,4 elasticity:4,4,400 solid:12
    solid:40 solid:360,4,4 solid:4,4,360 solid:2000,6,6 solid:6,6,2000 cloud:24 cloud:64 rmat:18"""
CPU_CORPUS = (*CPU_GRIDS.split(), *SMALL, "tile:40:{s3rmt3m3}", "tile:20:{crystm03}")
SPMM = ("diffusion27:160", *GENERATED[4:], TILES[0], TILES[5], TILES[8], TILES[9])
SPMM_KS = (8, 32, 128)
SPMM_SMALL = ("{pubmed}", "{email-Enron}", "{rn50_bg3_90}")
SPMM_SMALL_KS = (32, 128)
METHOD_SYSTEM = "diffusion7:256"
MANY_SYSTEM = "cloud:120"
MANY = 8
CPU_SOLVES = ("jumps:96", "solid:40", "poisson3d:96", "layers:96", "tets:80", "upwind:80")
SMALL_SOLVE = "poisson3d:48"
GPU_SOLVES = (
    *("poisson3d:256", "poisson2d:3000", "jumps:200", "layers:200", "tets:160", "upwind:200"),
    *("solid:80", "{spe10-2}", *REAL_MESHES),
)
MULTIGRID = "auto:precond=amg"

# The sparsity study. Each matrix is square.
FULL_SIZE = "two-four:8192,8192"
FULL_DENSE = "dense:8192,8192"
FULL_K = 8192
SPARSITIES = {
    "50%, 2:4": "two-four:4096,4096",
    "75%": "random:4096,4096,0.25",
    "87.5%": "random:4096,4096,0.125",
    "99%": "random:4096,4096,0.01",
}
SWEEP_DENSE = "dense:4096,4096"
SWEEP_K = 1024

OURS = ("csr-adaptive", "cmrs", "hyb", "crsd", "packed")
# A study needs the times of all those on a matrix, and takes in these where it finds them.
GPU_FORMATS = (*OURS, "tiled")
CUSPARSE = ("cusparse-csr", "cusparse-sell", "cusparse-bsr")
CUSPARSE_SPMM = ("cusparse-csr", "cusparse-coo")
CUSPARSE_STUDY = ("cusparse-coo", "cusparse-csr", "cusparse-csc")
BATCHES = ("packed:packed-batch=6",)
METHODS = {
    method: f"auto:method={method}"
    for method in ("cg", "pipecg", "bicgstab", "gmres", "fgmres", "minres")
}
ROW_MAJOR = "row-major"
COLUMN_MAJOR = "column-major"
LAYOUTS = (ROW_MAJOR, COLUMN_MAJOR)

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
    repeats: int | None = None
    ks: tuple[int, ...] = ()
    layouts: tuple[str, ...] = ()
    reorders: bool = False  # the rows, before anything is timed


def other_spmm_jobs() -> list[Job]:
    wide = Job(SPMM, ("auto",), CUSPARSE_SPMM, op="spmm", precision="f32", ks=(32,))
    return [
        replace(wide, precision="f64"),
        replace(wide, ks=SPMM_KS, layouts=(COLUMN_MAJOR,)),
        replace(wide, sources=SPMM_SMALL, ks=SPMM_SMALL_KS, layouts=LAYOUTS),
    ]


def sparsity_jobs() -> list[Job]:
    ours = ("two-four", "csr-binned")
    full = Job((FULL_SIZE,), ours, ("cusparse-csr",), op="spmm", precision="f16", ks=(FULL_K,))
    two_four, *uniform = SPARSITIES.values()
    sweep = replace(full, baselines=CUSPARSE_STUDY, ks=(SWEEP_K,), layouts=LAYOUTS)
    return [
        Job((FULL_DENSE,), (), program="dense-cublas", ks=(FULL_K,)),
        full,
        replace(full, formats=("two-four",), baselines=(), layouts=(COLUMN_MAJOR,)),
        Job((SWEEP_DENSE,), (), program="dense-cublas", ks=(SWEEP_K,)),
        replace(sweep, sources=(two_four,)),
        replace(sweep, sources=tuple(uniform), formats=("csr-binned",)),
    ]


SUITES = {
    "large": [
        Job((source,), ("auto", *GPU_FORMATS, *BATCHES), CUSPARSE) for source in (*LARGE, SHUFFLED)
    ],
    "large-f32": [Job(LARGE, ("auto", "crsd", "packed", "tiled"), CUSPARSE, precision="f32")],
    "patterns": [Job(PATTERNS, ("auto", "csr-adaptive", "packed", "tiled"), CUSPARSE)],
    "small": [Job(SMALL, ("auto", *GPU_FORMATS, *BATCHES), CUSPARSE)],
    "meshes": [
        Job(MESHES, ("auto",), CUSPARSE),
        Job(MESHES, ("auto",), reorders=True),
        Job(MESHES, ORDER_COSTS, op="solve"),
        Job(REAL_MESHES, MESH_CG, program="cg-vs-textbook"),
    ],
    "spmm": [
        Job(SPMM, ("auto", "csr-binned"), CUSPARSE_SPMM, op="spmm", precision="f32", ks=SPMM_KS)
    ],
    "spmm-other": other_spmm_jobs(),
    "sparsity": sparsity_jobs(),
    "methods": [
        Job((METHOD_SYSTEM,), tuple(METHODS.values()), op="cg"),
        Job((MANY_SYSTEM,), ("auto",), op="cg", ks=(1, MANY)),
    ],
    "cg": [Job(SYSTEMS, ("auto", "csr-adaptive"), program="cg-vs-textbook")],
    "solve": [
        Job(CPU_SOLVES, (MULTIGRID,), program="solve-vs-hypre", device="cpu", ranks=2, threads=1)
    ],
    "solve-gpu": [Job((*GPU_SOLVES, SMALL_SOLVE), ("auto",), program="solve-vs-hypre", repeats=3)],
    "setup": [Job((*LARGE, *SMALL), ("auto",), op="setup")],
    "update": [Job(LARGE, ("auto",), op="update")],
    "cpu-formats": [Job(CPU_CORPUS, ("auto", *OURS), device="cpu", threads=2)],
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


def ordered_label(source: str) -> str:
    return f"{label(source)} reordered"

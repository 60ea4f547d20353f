"""Sweeps without Slurm: local runs, dry runs, mistakes and the site file."""

import shlex
import shutil
from pathlib import Path

from harness import AWKWARD, HAS_MATPLOTLIB, JOBS, SETTINGS, JobTest, main

from study import grids

QUICK = ("--", "--seconds=0")


class Local(JobTest):
    def test_a_failure_is_recorded_and_only_that_is_redone(self):
        name = f"{AWKWARD}.mtx"
        self.call("launch", "alone", "convert", "rmat:7", name)
        study = [f"--strong={name}", "--op=spmv", "--ranks=2", "--formats=auto,cusparse-csr"]
        self.call("sweep.py", "s", "--local", *study, "--transports=mpi,nccl", *QUICK, status=3)
        rows = self.read_table("s/results.csv")
        statuses = [row["status"] for row in rows]
        self.assertEqual(statuses, ["measured", "failed", "declined", "failed"])
        self.assertEqual(rows[0]["source"], f"'{name}")
        self.assertIn("needs a GPU", rows[1]["note"])
        self.assertFalse((self.folder / "run").exists())

        lines = self.call("sweep.py", "s", "--local", "--dry-run").stdout.splitlines()
        self.assertEqual(["--transport=nccl" in line for line in lines], [True, True])
        refusal = self.call("sweep.py", "s", "--formats=hyb", status=2).stderr
        self.assertIn("use another folder", refusal)

    def test_a_sweep_gains_ranks_and_a_projection_with_its_own_flags(self):
        self.set_site(device="cuda")
        study = ["--strong=poisson2d:12", "--ranks=1,2", *QUICK, "--device", "cpu"]
        self.call("sweep.py", "s", "--local", *study)
        self.call("sweep.py", "s", "--local", "--ranks=3", "--project=4")
        rows = self.read_table("s/results.csv")
        self.assertEqual([row["ranks"] for row in rows], ["1", "2", "3"])
        self.assertEqual(self.read_table("s/projected.csv")[-1]["ranks"], "4")
        self.assertIn("names 7 ranks", self.call("sweep.py", "s", "--only=7", status=2).stderr)

    def test_a_folder_of_version_1_opens_whole(self):
        """version-1/ is as commit f87220e wrote it, less the pictures."""
        original = Path(__file__).with_name("version-1")
        shutil.copytree(original, self.folder / "s", ignore=shutil.ignore_patterns("*.csv"))
        self.assertIn("0 of 12 runs", self.call("sweep.py", "s", "--local").stderr)
        for path in (*original.glob("*.*"), *original.glob("runs/*")):
            copy = self.folder / "s" / path.relative_to(original)
            self.assertEqual(copy.read_text("utf-8"), path.read_text("utf-8"), path.name)
        for study in ("strong", "weak") * HAS_MATPLOTLIB:
            for kind in ("", "-phases", "-projected"):
                self.assert_picture(f"s/{study}{kind}.png")

    def test_a_run_that_hangs_is_ended(self):
        self.set_site(halosparse=SETTINGS.mortal)
        study = ["--strong=poisson2d:9", "--ranks=2", "--run-seconds=1"]
        self.call("sweep.py", "s", "--local", *study, FATE="stopped", status=3)
        self.assertIn("ended after 1 s", self.read_table("s/results.csv")[0]["note"])

    def test_separate_one_rank_jobs_are_no_result(self):
        self.write_script("mpirun", 'shift 4; "$@"')
        path = f"{self.folder}:/usr/bin:/bin"
        study = ["--strong=poisson2d:30", "--ranks=2", *QUICK]
        process = self.call("sweep.py", "s", "--local", *study, PATH=path, status=3)
        self.assertIn("not one MPI job of 2 ranks", process.stderr)


class Planning(JobTest):
    def test_a_dry_run_shows_the_jobs_and_changes_nothing(self):
        (self.folder / "site").write_text(
            f"\ufeffaccount={shlex.quote(AWKWARD)}\r\nhalosparse='{SETTINGS.command}'\r\n"
        )
        words = ["s", "--dry-run", "--weak=diffusion7:8", "--ranks=6, 1,1024"]
        lines = self.call("sweep.py", *words).stdout.splitlines()
        self.assertEqual([path.name for path in self.folder.iterdir()], ["site"])
        shown = self.write_script("shown", f"printf '%s\\n' {lines[1]}")
        job = self.call(str(shown)).stdout.splitlines()
        shape = {"--nodes=2", "--ntasks=6", "--gpus-per-node=3", f"--account={AWKWARD}"}
        self.assertLessEqual({*shape, str(JOBS / "sweep.sbatch")}, set(job))
        self.assertIn("--nodes=256", lines[2])
        self.assertRegex(lines[-1], r"-n 1024 .*--device cuda .*diffusion7:64\\?,64\\?,128$")

    def test_mistakes_show_before_anything_is_submitted(self):
        for line, expected in {
            "": "needs --strong SOURCE",
            "--strong=thermal.mtx": "does not exist",
            "--strong=difusion7:512": "the generators are",
            "--strong=diffusion7:512,3": "takes 1 size or 3",
            "--weak=rmat:20": "one rank's grid",
            "--weak=poisson3d:4,4": "one rank's grid",
            "--weak=poisson3d:4 --ranks=1,,2": "empty item",
            "--weak=poisson3d:4 --ranks=0": "not a whole number from 1",
            "--weak=poisson3d:4 --bandwidth-gbs=0": "--bandwidth-gbs",
            "--weak=poisson3d:4 --formats=crs": "format cannot be 'crs'",
            "--weak=poisson3d:4 --transports=ncl,mpi": "transport cannot be 'ncl'",
            "--weak=poisson3d:4 -- --methd=cg": "the nearest is --method",
            "--weak=poisson3d:4 -- --format=hyb": "the sweep sets it",
            "--weak=poisson3d:4 -- --precision f64,f32": "takes one value",
        }.items():
            with self.subTest(line):
                self.assertIn(expected, self.call("sweep.py", "s", *line.split(), status=2).stderr)
                self.assertFalse((self.folder / "s").exists())

    def test_the_generators_are_the_command_s(self):
        refusal = self.call("launch", "alone", "info", "none:1", status=2).stderr
        listed = refusal.partition("the generators are ")[2].splitlines()[0]
        self.assertCountEqual(listed.split(", "), grids.GENERATORS)

    def test_mistakes_of_the_site(self):
        for changes, expected in (
            ({"gpus_per_node": "four"}, "gpus_per_node cannot be 'four'"),
            ({"halosparse": "/no/such"}, "cannot find '/no/such'"),
            ({"launcher": "aprun"}, "srun or mpirun"),
        ):
            self.set_site(**changes)
            self.assertIn(expected, self.call("launch", 1, "doctor", status=2).stderr)

    def test_the_site_s_modules_are_loaded(self):
        (self.folder / "site").write_text(
            'module() { echo "module $*"; }\nmodules=(gcc cuda/13)\nhalosparse=true\n'
        )
        self.assertEqual(self.call("launch", "alone", "doctor").stdout, "module load gcc cuda/13\n")

    def test_grids_grow_towards_a_cube(self):
        for source, ranks, expected in (
            ("diffusion7:10", 1, "diffusion7:10,10,10"),
            ("diffusion7:10", 2, "diffusion7:10,10,20"),
            ("diffusion7:10", 12, "diffusion7:20,20,30"),
            ("diffusion7:40,10,10", 16, "diffusion7:40,40,40"),
            ("poisson2d:10", 7, "poisson2d:10,70"),
        ):
            self.assertEqual(grids.grown(source, ranks), expected)


if __name__ == "__main__":
    main()

"""The real job scripts on a real Slurm, over 1, 2 and 4 nodes."""

import json
import math
import os
import signal
import sys
from collections import Counter

import private_slurm
from harness import AWKWARD, HAS_MATPLOTLIB, SETTINGS, JobTest, main, skip
from private_slurm import ask, wait_until

QUICK = ("--", "--seconds=0")


class SlurmTest(JobTest):
    def submit(self, *words, **settings):
        return self.call("submit", "--parsable", *words, **settings).stdout.strip()

    def drain(self):
        active = "--states=PENDING,CONFIGURING,RUNNING"
        wait_until(lambda: ask("squeue", "--noheader", active) == "", "the queue to empty")

    def field(self, job, name):
        return ask("squeue", "--noheader", "--states=all", f"--jobs={job}", f"--Format={name}:99")

    def log(self, job):
        (path,) = self.folder.glob(f"**/*-{job}.log")
        failed_runs = self.folder.glob("*/runs/*.failed")
        return "".join(file.read_text() for file in (path, *failed_runs))

    def finish(self, *jobs, state="COMPLETED"):
        self.drain()
        for job in jobs:
            wait_until(lambda j=job: self.field(j, "State") != "COMPLETING", "the job to end")
            self.assertEqual(self.field(job, "State"), state, self.log(job))

    def saved(self, job):
        return json.loads((self.folder / f"solve-{job}.json").read_text())


class Scripts(SlurmTest):
    def test_a_solve_gives_one_answer_on_any_number_of_nodes(self):
        self.call("launch", "alone", "convert", "diffusion7:12", f"{AWKWARD}.mtx")
        reference = self.result("alone", "solve", f"{AWKWARD}.mtx")
        self.set_site(gpus_per_node=2)
        shapes = {2: "1", 3: "2", 8: "4"}
        jobs = {n: self.submit(f"--ranks={n}", "solve", f"{AWKWARD}.mtx") for n in shapes}
        self.finish(*jobs.values())
        for ranks, job in jobs.items():
            result = self.saved(job)
            self.assertEqual(self.field(job, "NumNodes"), shapes[ranks])
            self.assertEqual((result["ranks"], result["source"]), (ranks, f"{AWKWARD}.mtx"))
            self.assertEqual(result["iterations"], reference["iterations"])
            self.assertLess(result["solution_error"], 1e-7)
        self.assertFalse((self.folder / "run").exists())

    def test_a_rank_that_is_slow_in_mpi_init_is_waited_for(self):
        preloaded = f'LD_PRELOAD="{SETTINGS.slow_start}" exec "{SETTINGS.command}" "$@"'
        self.set_site(gpus_per_node=2, halosparse=self.write_script("slow", preloaded))
        job = self.submit("--ranks=8", "solve", "diffusion7:8")
        self.finish(job)
        if "held up" not in self.log(job):
            self.skipTest("this MPI does not start through libpmix")
        self.assertEqual(self.saved(job)["ranks"], 8)

    def test_strong_and_weak_in_one_allocation_and_without_matplotlib(self):
        self.set_site(python=self.write_script("python", f'exec "{sys.executable}" -S "$@"'))
        strong = self.submit("--ranks=4", "strong", "s", "diffusion7:16", *QUICK)
        weak = self.submit("--ranks=2", "weak", "w", "diffusion7:12", *QUICK)
        self.finish(strong, weak)
        self.assertIn("no plots: install Matplotlib", self.log(strong))
        for name, sizes in (("s", {1: 4096, 2: 4096, 4: 4096}), ("w", {1: 1728, 2: 3456})):
            rows = self.read_table(f"{name}/results.csv")
            self.assertEqual({int(row["ranks"]): int(row["rows"]) for row in rows}, sizes)

    def test_a_sweep_keeps_a_solve_that_did_not_converge(self):
        study = ["--op=solve", "--formats=auto,auto:max-iterations=2", "--ranks=2", *QUICK]
        sweep = self.call("sweep.py", "s", "--strong=poisson3d:6", *study)
        self.finish(sweep.stdout.split()[3], state="FAILED")
        statuses = [row["status"] for row in self.read_table("s/results.csv")]
        self.assertEqual(statuses, ["measured", "not-converged"])
        self.assertIn("0 of 2 runs", self.call("sweep.py", "s", status=1).stderr)

    def test_validate_and_the_doctor_s_hosts(self):
        doctor = self.write_script("doctor.sbatch", '"$HSP_JOBS/launch" 4 doctor --json >d.json')
        examined = self.submit("--ranks=4", "--output=doctor-%j.log", doctor)
        validated = self.submit("--ranks=2", "validate", "--size=8")
        self.finish(examined, validated)
        processes = json.loads((self.folder / "d.json").read_text())["processes"]
        self.assertEqual([process["host"] for process in processes], private_slurm.NODES)
        self.assertRegex(self.log(validated), r"(?s)skipped  nccl.*ok +mpi: solve.*\nPASSED\n")
        self.assertRegex(self.log(validated), r"(?s)ok +peer: solve \S+ --precond=amg.*\nadvice ")

    def test_jobs_ask_for_gpus_and_do_not_fall_back_to_the_cpu(self):
        (self.folder / "site").write_text(f"gpus_per_node=2\nhalosparse='{SETTINGS.command}'\n")
        job = self.submit("solve", "poisson2d:4")
        self.finish(job, state="FAILED")  # Slurm's GPUs here are only pretended
        self.assertRegex(self.field(job, "tres-per-node"), "gpu[:=]2")
        self.assertRegex(self.saved(job)["error"], "CUDA|GPU")


class UnevenJobs(SlurmTest):
    """Numbers of ranks that do not fill the site's nodes."""

    def test_every_step_fits_and_no_node_has_more_ranks_than_gpus(self):
        where = self.write_script("where", 'echo "step $SLURM_NTASKS $(hostname)"')
        steps = 'for n in $(seq "$SLURM_NTASKS"); do "$HSP_JOBS/launch" "$n" doctor || exit; done'
        script = self.write_script("steps.sbatch", steps)
        self.set_site(gpus_per_node=4, cpus_per_rank=2, halosparse=where)
        fullest = {5: 3, 6: 3, 9: 3, 10: 4}
        jobs = {n: self.submit(f"--ranks={n}", "--output=steps-%j.log", script) for n in fullest}
        self.finish(*jobs.values())
        for ranks, job in jobs.items():
            lines = self.log(job).splitlines()
            for step in range(1, ranks + 1):
                with self.subTest(ranks=ranks, step=step):
                    hosts = Counter(line for line in lines if line.startswith(f"step {step} "))
                    self.assertEqual(hosts.total(), step, lines)
                    self.assertLessEqual(max(hosts.values()), fullest[ranks], hosts)
                    self.assertEqual(len(hosts), math.ceil(step / fullest[ranks]), hosts)

    def test_the_job_scripts_and_a_sweep(self):
        self.set_site(gpus_per_node=4)
        strong = self.submit("--ranks=6", "strong", "s", "diffusion7:8", *QUICK)
        weak = self.submit("--ranks=5", "weak", "w", "diffusion7:6", *QUICK)
        solve = self.submit("--ranks=9", "solve", "diffusion7:8")
        validate = self.submit("--ranks=5", "validate", "--size=8")
        sweep = self.call("sweep.py", "u", "--strong=diffusion7:8", "--ranks=5", *QUICK)
        self.finish(strong, weak, solve, validate, sweep.stdout.split()[3])
        self.assertEqual(self.saved(solve)["ranks"], 9)
        self.assertIn("\nPASSED\n", self.log(validate))
        for name, counts in {"s": "1246", "w": "1245", "u": "5"}.items():
            rows = self.read_table(f"{name}/results.csv")
            points = [(row["ranks"], row["status"]) for row in rows]
            self.assertEqual(points, [(ranks, "measured") for ranks in counts])


class Sweep(SlurmTest):
    def test_a_sweep_resumes_after_its_job_was_cut_short(self):
        """On 2 ranks, the second run hangs until its job gets the signal of a time limit."""
        hang = "[[ -e hang && $SLURM_NTASKS == 2 && $* == *phases* ]] && touch hung && sleep 100"
        wrapper = self.write_script("wrapper", f'{hang}\nexec "{SETTINGS.command}" "$@"')
        self.set_site(halosparse=wrapper)
        (self.folder / "hang").touch()
        study = ["--strong=diffusion7:16", "--formats=csr-adaptive,crsd", "--project=8", *QUICK]
        jobs = self.call("sweep.py", AWKWARD, *study).stdout.split()[3::4]
        wait_until((self.folder / "hung").exists, "the run that hangs")
        self.assertIn(f"job {jobs[1]} is still in", self.call("sweep.py", AWKWARD).stderr)
        ask("scancel", jobs[1])
        self.finish(jobs[0], jobs[2])
        self.assertEqual([self.field(job, "NumNodes") for job in jobs], ["1", "2", "4"])

        (self.folder / "hang").unlink()
        kept = {path: path.stat().st_mtime_ns for path in self.folder.glob("*/runs/*.json")}
        resumed = self.call("sweep.py", AWKWARD)
        self.assertIn("1 of 10 runs", resumed.stderr)
        (job,) = resumed.stdout.split()[3::4]
        self.finish(job)
        self.assertEqual({path: path.stat().st_mtime_ns for path in kept}, kept)
        self.check_results(self.folder / AWKWARD)
        self.assertFalse(list(self.folder.glob("**/run")))

    def check_results(self, study):
        rows = self.read_table(study / "results.csv")
        points = [(row["format"], int(row["ranks"]), row["status"]) for row in rows]
        formats = ("csr-adaptive", "crsd")
        self.assertEqual(points, [(name, n, "measured") for name in formats for n in (1, 2, 4)])
        for index, row in enumerate(rows):
            run = json.loads((study / f"runs/strong-{row['ranks']}-auto.json").read_text())
            self.assertEqual(run["ranks"], int(row["ranks"]))
            self.assertEqual(float(row["time_us"]), run["results"][index // 3]["time_us"])
            speedup = float(rows[index // 3 * 3]["time_us"]) / float(row["time_us"])
            self.assertAlmostEqual(float(row["speedup"]), speedup)
            self.assertAlmostEqual(float(row["efficiency"]), speedup / run["ranks"])
            self.assertGreater(float(row["local_us"]), 0)
            self.assertEqual(int(row["halo_entries"]) > 0, run["ranks"] > 1)
        projected = self.read_table(study / "projected.csv")
        self.assertEqual([row["ranks"] for row in projected], ["1", "2", "4", "8"] * 2)
        for model, measured in zip(projected[:3], rows, strict=False):
            self.assertEqual(model["halo_entries"], measured["halo_entries"])
        for name in ("strong", "strong-phases", "strong-projected") * HAS_MATPLOTLIB:
            self.assert_picture(study / f"{name}.png")


class LostRanks(SlurmTest):
    def test_a_killed_and_a_stopped_rank_end_the_job_with_a_message(self):
        self.set_site(halosparse=SETTINGS.mortal)
        words = ["--ranks=4", "solve", "diffusion7:16", "--timeout=2"]
        killed = self.submit(*words, FATE="killed")
        stopped = self.submit(*words, FATE="stopped")
        self.finish(killed, stopped, state="FAILED")
        self.assertIn(f"task 3: {signal.strsignal(signal.SIGKILL)}", self.log(killed))
        self.assertRegex(self.log(stopped), "halosparse: .*waited 2 s for another rank")


if __name__ == "__main__":
    if reason := private_slurm.enter_namespaces():
        skip(reason)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with private_slurm.running():
        main()

"""Many ranks, lost ranks and the doctor, under mpirun."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

from harness import SETTINGS, JobTest, main


class ManyRanks(JobTest):
    def test_64_ranks_give_the_one_rank_answer(self):
        answers = []
        for ranks in ("alone", 64):
            result = self.result(ranks, "solve", "cloud-shuffled:12", "-o", "x.mtx", "--rtol=1e-10")
            lines = (self.folder / "x.mtx").read_text().splitlines()
            answers.append((result, [float(line) for line in lines[-1728:]]))
        (one, expected), (many, found) = answers
        self.assertEqual((many["ranks"], many["iterations"]), (64, one["iterations"]))
        self.assertGreater(many["neighbours"]["min"], 0)
        for a, b in zip(found, expected, strict=True):
            self.assertAlmostEqual(a, b, delta=1e-12)


class LostRanks(JobTest):
    def setUp(self):
        super().setUp()
        self.set_site(halosparse=SETTINGS.mortal)

    def lose(self, fate, line, status, source="diffusion7:16"):
        words = [*line.split(), source, "--timeout=2", "--json"]
        return self.call("launch", 3, *words, FATE=fate, status=status)

    def test_a_killed_rank_ends_the_job(self):
        self.assertRegex(self.lose("killed", "solve", None).stderr, "rank 2 .*signal 9")

    def test_a_stopped_rank_ends_every_subcommand_with_a_message(self):
        lines = ["solve", "multiply", "bench --op=spmv", "bench --op=cg"]
        cases = [("stopped", line, 3) for line in lines]
        cases += [("stopped-loading", "solve", 3), ("stopped-loaded", "solve", 3)]
        cases += [("late", "multiply --partitioner=box", 3, "diffusion7:60,20,20")]
        with ThreadPoolExecutor(len(cases)) as pool:
            processes = list(pool.map(lambda case: self.lose(*case), cases))
        for process in processes:
            self.assertRegex(process.stderr, "halosparse: .*waited 2 s for another rank")
            self.assertLessEqual(process.stderr.count("waited 2 s"), 2)  # one per living rank
        self.assertIn("waited 2 s", json.loads(processes[0].stdout)["error"])

    def test_a_write_that_makes_progress_may_outlast_the_timeout(self):
        words = ["convert", "diffusion27:29", "a.mtx", "--timeout=3"]
        self.call("launch", 3, *words, FATE="sluggish")
        self.assertGreater((self.folder / "a.mtx").stat().st_size, 10**7)


class Doctor(JobTest):
    def test_it_lists_the_ranks_and_times_two_rings(self):
        result = self.result(4, "doctor")
        processes = [(entry["rank"], entry["host"]) for entry in result["processes"]]
        self.assertEqual(processes, [(rank, socket.gethostname()) for rank in range(4)])
        self.assertIn("MPI", result["libraries"]["mpi"])
        self.assertIn("GPU", result["unavailable"]["transport=nccl"])
        self.assertNotIn("transport=mpi", result["unavailable"])
        self.assertTrue(result["halo_test"]["passed"])
        self.assertEqual([ring["distance"] for ring in result["halo_test"]["rings"]], [1, 2])
        for ring in result["halo_test"]["rings"]:
            self.assertGreater(min(ring["latency_us"], ring["bytes_per_second"]), 0)
        trials = result["transport_trials"]
        self.assertEqual(list(trials), ["peer", "mpi"])
        self.assertTrue(all(trial["halo_test"]["passed"] for trial in trials.values()))
        changes = trials["mpi"]["solve_ms"] < 0.95 * trials["peer"]["solve_ms"]
        self.assertEqual(result["advised_transport"], "mpi" if changes else "peer")

    def test_it_times_peer_beside_the_transport_in_use(self):
        text = self.call("launch", 2, "doctor", "--transport=mpi").stdout
        self.assertRegex(text, r"over mpi: .* per solve\n +over peer: .* per solve\n")
        self.assertRegex(text, r"advice +(keep transport=mpi|set transport=peer)\n")

    def test_alone_and_in_words(self):
        process = self.call("launch", "alone", "doctor", OMP_NUM_THREADS="1000")
        self.assertIn("halo test  passed, but one rank has no halo", process.stdout)
        self.assertRegex(process.stderr, "warning: .*threads")
        self.assertIn("only flags", self.call("launch", "alone", "doctor", "x", status=2).stderr)

    def test_a_wrong_value_fails_the_doctor_and_the_validation(self):
        self.set_site(halosparse=SETTINGS.faulty)
        result = self.result(2, "doctor", FAULT="inexact", status=3)
        self.assertFalse(result["halo_test"]["passed"])
        self.assertIn("reached rank 1 as", result["error"])
        process = self.call("validate.py", "--ranks=2", "--size=4", FAULT="inexact", status=3)
        self.assertIn("the halo test failed", process.stdout + process.stderr)


if __name__ == "__main__":
    main()

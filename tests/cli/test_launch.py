"""Threads, and the streams that the command writes to."""

import os
from concurrent.futures import ThreadPoolExecutor

from harness import CommandTest, main, strict_json

UNSET = {"OMP_NUM_THREADS": None}


class Threads(CommandTest):
    def threads(self, cores, **settings):
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(allowed)[:cores])
        try:
            return self.result("multiply", "poisson2d:4", **settings)["threads"]
        finally:
            os.sched_setaffinity(0, allowed)

    def test_ranks_share_the_cores(self):
        self.assertEqual(self.threads(cores=1, environment=UNSET), 1)
        self.assertEqual(self.threads(cores=2, ranks=3, environment=UNSET), 1)

    def test_binding_threads_costs_none(self):
        bound = self.threads(cores=2, environment={**UNSET, "OMP_PROC_BIND": "true"})
        self.assertEqual(bound, self.threads(cores=2, environment=UNSET))

    def test_the_user_decides(self):
        self.assertEqual(self.threads(cores=1, environment={"OMP_NUM_THREADS": "3"}), 3)


class Alone(CommandTest):
    def test_many_runs_at_once_do_not_disturb_each_other(self):
        with ThreadPoolExecutor(12) as pool:
            runs = [pool.submit(self.result, "info", "poisson2d:2") for _ in range(36)]
        self.assertEqual([run.result()["ranks"] for run in runs], [1] * 36)


class Streams(CommandTest):
    def test_what_a_library_prints_stays_out_of_the_json(self):
        process = self.call("multiply", "poisson2d:4", "--json", ranks=2, fault="chatter")
        self.assertEqual(strict_json(process.stdout)["ranks"], 2)
        self.assertIn(b"chatter", process.stderr)

    def test_lost_output_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            process = self.call("multiply", "poisson2d:4", "--json", status=3, stdout=full)
        self.assertIn(b"cannot write to standard output", process.stderr)

    def test_success_is_silent_on_standard_error(self):
        process = self.call("solve", "poisson2d:4", "--device", "cpu", environment=UNSET)
        self.assertEqual(process.stderr, b"")

    def test_a_warning_appears_once(self):
        crowded = {"OMP_NUM_THREADS": str(os.cpu_count())}
        process = self.call("multiply", "poisson2d:4", "--json", ranks=2, environment=crowded)
        warnings = [f"warning: {text}" for text in strict_json(process.stdout)["warnings"]]
        self.assertIn("threads", " ".join(warnings))
        self.assertEqual(process.stderr.decode().splitlines(), warnings)


if __name__ == "__main__":
    main()

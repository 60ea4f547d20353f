"""Work that cannot fit in host memory is refused before it starts, with the bytes that it needs."""

import re
import resource
from pathlib import Path

from harness import SETTINGS, CommandTest, main

RANKS = (1, 3)
BANNER = "%%MatrixMarket matrix coordinate real general\n"


class Memory(CommandTest):
    def needed(self, line, limit, phrase="HSP_HOST_MEMORY", **settings):
        words = [*line.split(), "--device", SETTINGS.device]
        message = self.refusal(*words, status=3, environment={"HSP_HOST_MEMORY": limit}, **settings)
        self.assertIn(phrase, message)
        return int(re.search(r"at least (\d+) bytes", message)[1])

    def test_generators(self):
        self.write_matrix("a.mtx", [{0: 1.0}])
        for ranks in RANKS:
            for source, entries in (
                ("poisson3d:600", 1.5e9),
                ("cloud:450", 1.4e9),
                ("rmat:26", 1e9),
                ("tile:1e9:a.mtx", 1e9),
            ):
                needed = self.needed(f"info {source}", "1e9", ranks=ranks)
                self.assertTrue(16 * entries < needed < 40 * entries, (source, needed))

    def test_what_follows_the_loading_counts(self):
        for ranks in RANKS:
            for command in ("multiply", "bench"):
                needed = self.needed(f"{command} poisson2d:100 --k 60000", "1e9", ranks=ranks)
                self.assertGreater(needed, 8 * 100**2 * 60000)

    def test_three_lines_that_declare_much(self):
        self.write("a.mtx", BANNER + "30000000 30000000 1\n1 1 1\n")
        self.write("b.mtx", BANNER + "4 7000000 1\n1 1 1\n")
        for ranks in RANKS:
            self.assertGreater(self.needed("info a.mtx", "1e8", ranks=ranks), 2e8)
            needed = self.needed("solve poisson2d:2 --rhs b.mtx", "1e8", ranks=ranks)
            self.assertGreater(needed, 2e8)

    def test_a_header_that_is_wrong_on_any_machine_gives_the_bytes_too(self):
        for sizes in ("2000000000 2000000000 1", "2000000000 2000000000 2000000000"):
            self.write("a.mtx", f"{BANNER}{sizes}\n1 1 1\n")
            self.assertRegex(self.refusal("info", "a.mtx"), r"need (at least )?\d{11} bytes")

    def test_the_ranks_of_a_node_share_it(self):
        alone = self.needed("info poisson3d:80", "5e7")
        self.assertLess(alone / 3, 5e7)
        together = self.needed("info poisson3d:80", "5e7", "3 ranks together", ranks=3)
        self.assertAlmostEqual(together, alone, delta=3)

    def test_the_node_s_own_figure(self):
        """The vectors would take 5 TB and more, the rows only 80 MB."""
        total = int(re.search(r"MemTotal: +(\d+)", Path("/proc/meminfo").read_text())[1])
        if total > 4e9:
            self.skipTest("this machine has terabytes of memory")
        for ranks in RANKS:
            line = "multiply random:1e7,1,0 --k 65536"
            self.assertGreater(self.needed(line, None, "leaves", ranks=ranks), 5e12)

    def test_a_limit_on_address_space(self):
        def confine():
            resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))

        if b"san_init" in Path(SETTINGS.command).read_bytes():
            self.skipTest("a sanitizer needs terabytes of address space")
        words = ["convert", "poisson3d:600", "a.mtx"]
        message = self.refusal(*words, status=3, preexec_fn=confine)
        self.assertRegex(message, r"at least \d{11} bytes .* ulimit -v leaves")

    def test_work_that_just_fits_is_done(self):
        line = "multiply poisson3d:64"
        limit = {"HSP_HOST_MEMORY": str(self.needed(line, "1e6") + 8)}
        for ranks in RANKS:
            result = self.result(*line.split(), ranks=ranks, environment=limit)
            self.assertGreater(result["norm2"], 0)

    def test_a_setting_that_is_no_number_is_named(self):
        self.needed("info poisson3d:80", "64G", "must be a number of bytes")


if __name__ == "__main__":
    main()

"""Multigrid from the command: its report, and files of coordinates and modes."""

import os
import threading

from harness import CommandTest, main

LENGTH, BREADTH = 25, 3
BEAM = f"solid:{LENGTH},{BREADTH},{BREADTH}"
NODES = [(x, y, z) for z in range(BREADTH) for y in range(BREADTH) for x in range(LENGTH)]


def table(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def rigid_body_modes():
    for x, y, z in NODES:
        yield from [(1, 0, 0, -y, 0, z), (0, 1, 0, x, -z, 0), (0, 0, 1, 0, y, -x)]


class Report(CommandTest):
    def test_the_levels_add_up(self):
        result = self.result("solve", "jumps:20", "--precond", "amg", "--phases", "on", ranks=2)
        amg, levels = result["amg"], result["amg"]["levels"]
        self.assertEqual((levels[0]["rows"], levels[0]["ranks"]), (8000, 2))
        self.assertEqual((levels[-1]["format"], levels[-1]["ranks"]), ("inverse", 1))
        entries = sum(level["entries"] for level in levels)
        self.assertAlmostEqual(amg["operator_complexity"], entries / levels[0]["entries"])
        by_level = sum(level["setup_seconds"] for level in levels)
        self.assertAlmostEqual(by_level, sum(amg["setup_seconds"].values()))
        self.assertLess(by_level, result["seconds"]["setup"])
        self.assertTrue(all(level["cycle_seconds"] > 0 for level in levels))

    def test_the_summary_shows_levels_and_assumptions(self):
        text = self.text("solve", BEAM, "--precond", "amg")
        self.assertIn("nodes of 3 rows, from the coordinates; 6 modes", text)
        self.assertRegex(text, r"\n +0 +675 +[\d,]+ +1 +\S+ +chebyshev 2 ")
        self.assertIn("galerkin", text)


class Coordinates(CommandTest):
    def setUp(self):
        super().setUp()
        self.call("convert", BEAM, "beam.mtx")

    def solve(self, *words, matrix="beam.mtx", **settings):
        return self.result("solve", matrix, "--precond", "amg", *words, **settings)

    def assert_rotations(self, result, origin="the coordinates"):
        self.assertEqual((result["amg"]["modes"], result["amg"]["modes_from"]), (6, origin))
        self.assertLess(result["iterations"], 25)

    def test_each_form_of_the_table_gives_the_rotations(self):
        self.assertGreater(self.solve()["iterations"], 35)
        forms = {
            "nodes.txt": table(NODES),
            "nodes.csv": "x,y,z\r\n" + table(NODES).replace(" ", ",").replace("\n", "\r\n"),
            "rows.txt": table(node for node in NODES for _ in range(3)),
            "flat.txt": table((number,) for node in NODES for number in node),
        }
        for name, text in forms.items():
            self.write(name, text)
            for ranks in 1, 2:
                with self.subTest(name, ranks=ranks):
                    self.assert_rotations(self.solve("--coordinates", name, ranks=ranks))

    def test_coordinates_reveal_nodes_that_the_pattern_hides(self):
        banner, *lines = (self.folder / "beam.mtx").read_text().splitlines()
        _, *entries = [line for line in lines if not line.startswith("%")]
        rows = 3 * len(NODES)
        entries += [f"{row + 1} {(row + 30) % rows + 1} 0" for row in range(0, rows, 3)]
        self.write("odd.mtx", "\n".join([banner, f"{rows} {rows} {len(entries)}", *entries, ""]))
        self.write("nodes.txt", table(NODES))
        self.assertEqual(self.solve(matrix="odd.mtx")["amg"]["node_size"], 1)
        self.assert_rotations(self.solve("--coordinates", "nodes.txt", matrix="odd.mtx", ranks=4))

    def test_a_near_null_space_does_the_same(self):
        self.write("modes.txt", table(rigid_body_modes()))
        result = self.solve("--near-null-space", "modes.txt", ranks=2)
        self.assert_rotations(result, "the near-null space")

    def test_wrong_tables_are_refused(self):
        cases = {
            table(NODES[1:]): "for nodes of 3 rows",
            table((*node, 0) for node in NODES): "up to 3 columns, not 4",
            table([*NODES[:-1], ("nan", 0, 0)]): "not finite, at row 673",
        }
        for text, expected in cases.items():
            self.write("nodes.txt", text)
            message = self.refusal("solve", "beam.mtx", "--coordinates", "nodes.txt")
            self.assertIn(expected, message)

    def test_a_pipe_of_the_wrong_length_is_opened_only_once(self):
        os.mkfifo(self.folder / "pipe")
        writer = threading.Thread(target=self.write, args=("pipe", table(NODES[1:])))
        writer.start()
        self.assertIn("pipe", self.refusal("solve", "beam.mtx", "--coordinates", "pipe"))
        writer.join()

    def test_the_output_may_not_replace_them(self):
        self.write("nodes.txt", table(NODES))
        for flag in "--coordinates", "--near-null-space":
            self.assertIn(
                "nodes.txt", self.refusal("solve", "beam.mtx", flag, "nodes.txt", "-o", "nodes.txt")
            )
            self.assertEqual((self.folder / "nodes.txt").read_text(), table(NODES))


if __name__ == "__main__":
    main()

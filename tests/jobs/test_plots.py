"""The projection's arithmetic, and the data in the pictures."""

import json
import unittest

from harness import AWKWARD, HAS_MATPLOTLIB, JobTest, main
from study.plan import Plan

from study import model, points, report

if HAS_MATPLOTLIB:
    from study import history, scaling, sparsity

needs_matplotlib = unittest.skipUnless(HAS_MATPLOTLIB, "this Python has no Matplotlib")


class Study(JobTest):
    """Made-up results: 1000 us on one rank, of which the local kernel takes 400."""

    def make(self, study, source, times, shared_gpu=False, device="H100"):
        plan = Plan(".", **{study: source}, ranks=list(times), project=1024, bandwidth_gbs=8)
        plan.save(self.folder)
        phases = {name: {"mean": 400e-6 * 10 * (name == "local")} for name in points.PHASES}
        for ranks, time in times.items():
            result = {"format": "auto", "time_us": time, "imbalance": 1, "op": "cg", "k": 1}
            result.update(method="cg", precond="jacobi", precision="f64")
            result.update(phases={**phases, "products": 10})
            whole = {
                "warnings": [f"{AWKWARD} is crowded"] * (ranks > 1),
                "device_name": device.format(ranks),
                "shared_gpu": shared_gpu,
                "results": [result],
            }
            for timed in (False, True):
                run = plan.timing(study, ranks, "auto", timed)
                run.result(self.folder).write_text(json.dumps(whole))
        for parts in plan.projected_parts():
            halo = {"halo_entries": 1000 * parts * (parts > 1), "partitioner": "box"}
            text = json.dumps({**halo, "imbalance": 1.024 if parts > 1 else 1})
            plan.partition(study, parts).result(self.folder).write_text(text)
        (measured,) = points.read_study(plan, self.folder, study)
        return plan, measured, model.project(plan, self.folder, measured)

    def test_a_strong_projection_by_hand(self):
        plan, _, projected = self.make("strong", "a.mtx", {1: 1000})
        self.assertEqual([point.ranks for point in projected], [2**n for n in range(11)])
        self.assertEqual(projected[0].time_us, 1000)
        self.assertAlmostEqual(projected[1].time_us, 512 + 2 * 10)  # the exchange is hidden
        self.assertAlmostEqual(projected[10].time_us, 1 + (10 + 1 - 0.4) + 2 * 10 * 10)
        report.write(plan, self.folder)
        self.assertEqual({row["status"] for row in self.read_table("results.csv")}, {"measured"})
        for row in self.read_table("projected.csv"):
            self.assertEqual(row["status"], "projected")
            self.assertIn("10 µs and 8 GB/s", row["note"])

    def test_a_weak_projection_scales_the_miniature_s_halo(self):
        _, measured, projected = self.make("weak", "diffusion7:360", {1: 1000, 8: 1250})
        self.assertEqual((measured[1].speedup, measured[1].efficiency), (6.4, 0.8))
        self.assertEqual(projected[3].details["halo_entries"], 8000 * 30**2)
        self.assertAlmostEqual(projected[3].time_us, 1024 + (10 + 900 - 409.6) + 2 * 10 * 3)

    def test_a_shared_gpu_gives_no_rate(self):
        with self.assertRaisesRegex(model.OutsideModelError, "shared a GPU"):
            self.make("strong", "a.mtx", {2: 1000}, shared_gpu=True)

    @needs_matplotlib
    def test_a_study_is_drawn_again_for_another_network(self):
        self.make("strong", "a.mtx", {1: 1000})
        self.call("plot.py", "scaling", ".", "--latency-us=6", "--bandwidth-gbs=4")
        last = self.read_table("projected.csv")[-1]
        self.assertAlmostEqual(float(last["time_us"]), 1 + (6 + 2 - 0.4) + 2 * 6 * 10)
        self.assert_picture("strong-projected.png")

    @needs_matplotlib
    def test_the_plots_hold_the_results_and_say_what_is_projected(self):
        plan, measured, projected = self.make("strong", AWKWARD, {1: 1000, 4: 500}, True)
        made = scaling.figures(plan, [measured], [projected])
        lines = [axes.lines[0].get_xydata().tolist() for axes in made["strong"].axes]
        self.assertEqual(lines, [[[1, 1000], [4, 500]], [[1, 1], [4, 2]], [[1, 1], [4, 0.5]]])
        bars = made["strong-phases"].axes[0].containers[0]
        self.assertEqual([round(bar.get_height()) for bar in bars], [400, 400])
        dashed = made["strong-projected"].axes[0].lines[1]
        self.assertEqual(list(dashed.get_ydata()), [point.time_us for point in projected])
        self.assertTrue(dashed.get_label().endswith("projected"))
        for name, figure in made.items():
            self.assertEqual("PROJECTED" in figure.texts[0].get_text(), name == "strong-projected")
            self.assertIn("SHARED A GPU", figure.texts[0].get_text())
            self.assertIn(AWKWARD, figure.texts[0].get_text())
            notes = figure.texts[1].get_text()
            self.assertEqual(notes, f"WARNING on 4 ranks: {AWKWARD} is crowded")

    @needs_matplotlib
    def test_a_plot_says_if_the_threads_varied(self):
        for device, varied in (("CPU, {} threads", True), ("CPU, 2 threads", False)):
            plan, measured, _ = self.make("strong", "a.mtx", {1: 1000, 4: 500}, device=device)
            title = scaling.figures(plan, [measured], [[]])["strong"].texts[0].get_text()
            self.assertEqual("THREADS PER RANK VARIED" in title, varied)


@needs_matplotlib
class Pictures(JobTest):
    def test_the_history_runs_from_one_to_the_tolerance(self):
        result = self.result("alone", "solve", "diffusion7:8", "--history=on")
        path = self.folder / f"{AWKWARD}.json"
        path.write_text(json.dumps(result))
        norms = history.draw([path]).axes[0].lines[0].get_ydata()
        self.assertEqual((len(norms), norms[0]), (result["iterations"] + 1, 1))
        self.assertAlmostEqual(norms[-1] / result["residual"], 1, delta=1e-3)
        self.call("plot.py", "history", path)
        self.assert_picture("history.png")
        path.write_text("{}")
        self.assertIn("--history on", self.call("plot.py", "history", path, status=2).stderr)
        self.assert_picture("history.png")

    def test_the_pattern_is_coloured_and_ordered_by_part(self):
        """Rows 0 and 2 are part 1, and only entry (0, 1) crosses between the parts."""
        banner = "%%MatrixMarket matrix coordinate pattern general\n"
        (self.folder / "a.mtx").write_text(f"{banner}3 3 4\n1 2\n1 3\n2 2\n3 1\n")
        (self.folder / "parts").write_text("1\n0\n1\n")
        self.call("launch", "alone", "convert", "a.mtx", "a.petsc-int64")
        pattern = sparsity.read_pattern(self.folder / "a.petsc-int64", self.folder / "parts")
        marks = {(1, 1, 1): ".", sparsity.HALO: "h"}
        marks.update({tuple(sparsity.SHADES[part]): str(part) for part in (0, 1)})
        for by_part, expected in ((False, ".h1 .0. 1.."), (True, "0.. h.1 .1.")):
            image = sparsity.paint(pattern, by_part)
            rows = ["".join(marks[tuple(pixel)] for pixel in row) for row in image]
            self.assertEqual(" ".join(rows), expected)
        self.call("plot.py", "sparsity", "a.mtx", "--parts=2", "--partition-file=parts")
        self.assert_picture("sparsity.png")
        missing = self.call("plot.py", "sparsity", "b.mtx", "--parts=2", status=2)
        self.assertIn("b.mtx", missing.stderr)


if __name__ == "__main__":
    main()

"""Sweeps of whole solves, and the projection of a multigrid hierarchy."""

import json
import math
import unittest
from typing import Any

from harness import AWKWARD, HAS_MATPLOTLIB, JobTest, main
from study.base import Json
from study.plan import Plan
from study.points import Series

from study import command, hierarchy, model, points, report, solve_model

if HAS_MATPLOTLIB:
    from study import solves

needs_matplotlib = unittest.skipUnless(HAS_MATPLOTLIB, "this Python has no Matplotlib")
QUICK = ("--", "--seconds=0")
SMOOTHED = {"format": "crsd", "smoother": "chebyshev", "degree": 2}
LEVELS = [
    {"rows": 640000, "entries": 6400000, "ranks": 1, **SMOOTHED},
    {"rows": 10000, "entries": 800000, "ranks": 1, **SMOOTHED},
    {"rows": 100, "entries": 5000, "ranks": 1, "format": "inverse"},
]
LEVEL_US = (652, 112, 2)
JACOBI = {"method": "cg", "precond": "jacobi"}
MULTIGRID = {"method": "cg", "precond": "amg"}
BY_JACOBI = {**JACOBI, "attempts": [JACOBI], "amg": {}}
UNCONVERGED = {"converged": False, "failed": "too slow", "iterations": 50}


def solved(phases: bool, changes: Json) -> Json:
    """Ten iterations of 1000 us. As on a GPU, only the run of the phases times its levels, and
    that run takes twice as long."""
    result = {"format": "auto", "op": "solve", "precision": "f64", "chosen": "crsd", "imbalance": 1}
    result.update(MULTIGRID, attempts=[MULTIGRID], iterations=10)
    result.update(amg={"precision": "f32", "levels": LEVELS})
    if "failed" not in changes:
        result.update(setup_ms=30, solve_ms=20 if phases else 10, time_us=40000)
    result.update(changes)
    if phases and result["amg"]:
        times = zip(result["amg"]["levels"], LEVEL_US, strict=False)
        levels = [{**level, "cycle_seconds": 2e-6 * time} for level, time in times]
        result.update(amg={**result["amg"], "levels": levels})
    if phases:
        result.update(phases={"products": 1, **{name: {"mean": 0} for name in points.PHASES}})
    return result


class MadeUp(JobTest):
    def make(self, runs: dict[int, Json], **study: Any) -> tuple[Plan, Series]:
        """A sweep whose runs differ from solved() by the given keys."""
        study = study or {"strong": AWKWARD}
        plan = Plan(".", **study, op="solve", ranks=list(runs), project=1024, bandwidth_gbs=8)
        plan.save(self.folder)
        (name,) = study
        machine = {"device": "cuda", "device_name": "H100", "shared_gpu": False}
        for ranks, changes in runs.items():
            for phases in (False, True):
                text = json.dumps({**machine, "results": [solved(phases, changes)]})
                plan.timing(name, ranks, "auto", phases).result(self.folder).write_text(text)
        for parts in plan.projected_parts():
            halo = {"halo_entries": 2000 * parts * (parts > 1), "partitioner": "box"}
            text = json.dumps({**halo, "imbalance": 1})
            plan.partition(name, parts).result(self.folder).write_text(text)
        return plan, points.read_study(plan, self.folder, name)[0]

    def project(self, runs: dict[int, Json], **study: Any) -> Series:
        plan, measured = self.make(runs, **study)
        return solve_model.project(plan, self.folder, measured)

    def assert_iteration(self, point: points.Point, expected: list[float]) -> None:
        for time, wanted in zip(point.details["iteration_us"].values(), expected, strict=True):
            self.assertAlmostEqual(time, wanted)

    def test_a_strong_projection_by_hand(self) -> None:
        """The six products of a level keep 2 us each. The second level stays on one GPU."""
        projected = self.project({1: {}, 4: {"iterations": 12}})
        self.assertAlmostEqual(projected[0].details["solve_ms"], 10)
        self.assert_iteration(projected[1], [12 + 640 / 2, 112, 2, 234 / 2, 2 * 10])
        self.assert_iteration(projected[10], [6 * (10 + 1), 112, 2, 10 + 2, 2 * 10 * 10])
        self.assertEqual([point.details["iterations"] for point in projected], [10] * 2 + [12] * 9)
        self.assertAlmostEqual(projected[10].details["solve_ms"], 12 * 0.392)

    def test_bicgstab_takes_two_cycles_and_three_sums(self) -> None:
        solver = {"method": "bicgstab", "precond": "amg"}
        projected = self.project({1: {**solver, "attempts": [solver], "iterations": 5}})
        self.assertAlmostEqual(projected[0].details["solve_ms"], 10)
        self.assert_iteration(projected[10], [2 * 66, 2 * 112, 2 * 2, 2 * 12, 3 * 10 * 10])

    def test_a_weak_projection_adds_levels_from_the_first_run_with_multigrid(self) -> None:
        on_two = [{**LEVELS[0], "ranks": 2}, *LEVELS[1:]]
        runs = {1: BY_JACOBI, 2: {"amg": {"precision": "f32", "levels": on_two}}}
        projected = self.project(runs, weak="diffusion7:12")
        self.assertEqual(projected[0].ranks, 2)
        shape = [(level["rows"], level["ranks"]) for level in projected[-1].levels]
        self.assertEqual(shape, [(327680000, 1024), (5120000, 512), (51200, 4), (512, 1), (100, 1)])
        expected = [652, 112, 12 + 100 * 1.28, 12 + 100 * 0.0512, 2, 234, 2 * 10 * 10]
        self.assert_iteration(projected[-1], expected)

    def test_a_coarse_halo_is_a_surface_as_deep_as_the_stencil(self) -> None:
        finest, coarse, last = hierarchy.spread(hierarchy.read(LEVELS), 8, "cpu")
        self.assertAlmostEqual(hierarchy.halo_of(coarse, finest, 1600), 1600 / 16 * 2)
        self.assertEqual(hierarchy.halo_of(last, finest, 1600), 0)

    def test_the_model_says_where_it_does_not_apply(self) -> None:
        for expected, runs in {
            "did not converge on 4 ranks": {1: {}, 4: UNCONVERGED},
            "used cg with jacobi, and": {1: {}, 2: BY_JACOBI},
            "jacobi, then cg with amg": {1: {"attempts": [JACOBI, MULTIGRID]}},
            "no coarse level": {1: {"amg": {"levels": LEVELS[:1]}}},
            "ilu": {1: {"amg": {"levels": [{**LEVELS[0], "smoother": "ilu"}, LEVELS[2]]}}},
            "shared a GPU": {2: {"shared_gpu": True}},
        }.items():
            with self.subTest(expected), self.assertRaisesRegex(model.OutsideModelError, expected):
                self.project(runs)

    def test_a_projection_is_labelled_and_goes_when_it_no_longer_holds(self) -> None:
        report.write(self.make({1: {}})[0], self.folder)
        for name in ("projected.csv", "projected-levels.csv"):
            self.assertEqual({row["status"] for row in self.read_table(name)}, {"projected"})
        last = self.read_table("projected.csv")[-1]
        self.assertEqual((last["time_us"], last["setup_ms"]), ("", ""))
        self.assertAlmostEqual(float(last["solve_ms"]), 3.92)
        report.write(self.make({1: {}, 2: UNCONVERGED})[0], self.folder)
        self.assertEqual(list(self.folder.glob("*projected*")), [])

    @needs_matplotlib
    def test_the_plot_shows_choices_warnings_and_no_time_without_convergence(self) -> None:
        runs = {1: BY_JACOBI, 2: UNCONVERGED, 4: {"chosen": "hyb", "warnings": [AWKWARD]}}
        plan, measured = self.make(runs)
        (figure,) = solves.figures(
            plan, [measured], *report.project(plan, self.folder, [measured])
        ).values()
        for axes, value in zip(figure.axes, (30, 10, 10), strict=False):
            first, gap, last = axes.lines[0].get_ydata()
            self.assertEqual((first, math.isnan(gap), last), (value, True, value))
        self.assertEqual(figure.axes[2].lines[1].get_xydata().tolist(), [[2, 50]])
        labels = [text.get_text() for text in figure.axes[2].texts]
        self.assertEqual(labels, ["cg with jacobi\ncrsd", "not converged", "cg with amg\nhyb"])
        for words in ("CHANGES", f"on 4 ranks: {AWKWARD}", "NOT CONVERGED on 2", "NO PROJECTION"):
            self.assertIn(words, figure.texts[1].get_text())

    @needs_matplotlib
    def test_the_projected_plot_holds_the_levels_and_the_assumptions(self) -> None:
        plan, measured = self.make({1: {}})
        made = solves.figures(plan, [measured], *report.project(plan, self.folder, [measured]))
        time, shares = made["strong-projected"].axes
        self.assertAlmostEqual(time.lines[1].get_ydata()[-1], 3.92)
        heights = [round(1000 * bars[0].get_height()) for bars in shares.containers]
        self.assertEqual(heights, [*LEVEL_US, 234, 0])
        title, notes = (" ".join(t.get_text().split()) for t in made["strong-projected"].texts)
        self.assertIn("PROJECTED, not measured", title)
        self.assertRegex(notes, "3 levels .* Iterations stay at 10.* Set-up is not projected")
        self.assertNotIn("PROJECTED", made["strong"].texts[0].get_text())

    def test_another_failure_beside_an_unconverged_solve_fails_the_run(self) -> None:
        result = {"ranks": 1, "error": "2 failed", "results": [UNCONVERGED, {"failed": "memory"}]}
        self.assertEqual(command.explain(3, result, "", 1), "2 failed")


class Real(JobTest):
    def test_a_weak_sweep_changes_its_choice_and_keeps_what_did_not_converge(self) -> None:
        study = ["--op=solve", "--weak=poisson3d:22", "--ranks=1,2", "--project=4"]
        formats = "--formats=auto,auto:max-iterations=2"
        log = self.call("sweep.py", AWKWARD, "--local", *study, formats, *QUICK, status=1).stderr
        self.assertIn("no projection: the solve did not converge on 1, 2 ranks", log)
        one, two, *short = self.read_table(f"{AWKWARD}/results.csv")
        self.assertEqual((one["attempts"], two["attempts"]), ("cg with jacobi", "cg with amg"))
        alone = self.result("alone", "bench", "poisson3d:22", "--op=solve", "--seconds=0")
        self.assertEqual(int(one["iterations"]), alone["results"][0]["iterations"])
        for row in short:
            outcome = [row[key] for key in ("status", "reason", "iterations")]
            self.assertEqual(outcome, ["not-converged", "iteration-limit", "2"])
            self.assertEqual({row[key] for key in ("time_us", "setup_ms", "solve_ms")}, {""})
        self.assertEqual(len(short), 2)

        def shape(name: str) -> list[list[str]]:
            levels = [row for row in self.read_table(f"{AWKWARD}/{name}") if row["ranks"] == "2"]
            return [[row[key] for key in ("rows", "entries", "level_ranks")] for row in levels]

        self.assertEqual(shape("levels.csv")[0][0], two["rows"])
        self.assertEqual(shape("projected-levels.csv"), shape("levels.csv"))
        self.assertIn("0 of 7 runs", self.call("sweep.py", AWKWARD, "--local", status=1).stderr)
        for name in ("weak", "weak-projected") * HAS_MATPLOTLIB:
            self.assert_picture(f"{AWKWARD}/{name}.png")

    def test_levels_move_onto_the_ranks_that_the_library_takes(self) -> None:
        levels = self.result(5, "solve", "poisson3d:32")["amg"]["levels"]
        moved = hierarchy.spread(hierarchy.read(levels), 5, "cpu")
        self.assertEqual([level.ranks for level in moved], [level["ranks"] for level in levels])
        self.assertEqual([level.ranks for level in moved[:3]], [5, 3, 1])


if __name__ == "__main__":
    main()

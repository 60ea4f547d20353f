"""bench times no wrong result. The faulty command stands in for a broken kernel."""

from harness import CommandTest, main


class Checks(CommandTest):
    def test_a_product_that_is_slightly_wrong_on_one_rank(self):
        (result,) = self.bench("poisson2d:9 --format auto", fault="inexact", ranks=2, status=3)
        self.assertIn("rank 1", result["failed"])
        self.assertNotIn("time_us", result)
        self.assertTrue(1e-14 < result["error"] < 2e-13)

    def test_an_earlier_format_s_answer_does_not_count(self):
        line = "poisson2d:400 --formats auto,auto --op spmv"
        first, second = self.bench(line, fault="idle-after-first", status=3)
        self.assertIn("time_us", first)
        self.assertIn("160000 of", second["failed"])
        self.assertIsNone(second["error"])

    def test_an_update_that_does_nothing(self):
        line = "poisson2d:9 --format auto --op spmv,update"
        product, update = self.bench(line, fault="stale-values", status=3)
        self.assertIn("time_us", product)
        self.assertIn("failed", update)


if __name__ == "__main__":
    main()

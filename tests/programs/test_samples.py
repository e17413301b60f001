"""The samples, as the build made them, pass their own checks on both engines."""

from pathlib import Path

from tests.support.harness import BUILD, ENGINES, ROOT, ProgramTest, margay_run, need_nvcc


class Samples(ProgramTest):
    def setUp(self) -> None:
        need_nvcc()

    def test_every_sample_is_correct(self) -> None:
        sources = sorted((ROOT / "samples").glob("*.cu"))
        self.assertTrue(sources)
        for source in sources:
            for engine in ENGINES:
                with self.subTest(sample=source.stem, engine=engine):
                    result = margay_run(BUILD / "samples" / source.stem, engine=engine)
                    self.assertEqual((result.returncode, result.stderr), (0, ""))
                    self.assertRegex(result.stdout, r": correct\n$")

    def test_perf_is_told_the_name_of_compiled_code(self) -> None:
        command: list[str | Path] = ["sh", "-c", 'echo $$; exec "$0"', BUILD / "samples/vector_add"]
        result = margay_run(*command, engine="jit", variables={"MARGAY_PERF_MAP": "1"})
        perf_map = Path(f"/tmp/perf-{result.stdout.split()[0]}.map")
        self.addCleanup(perf_map.unlink)
        # A specialisation adds a line of its own.
        self.assertRegex(perf_map.read_text(), r"^([0-9a-f]+ [0-9a-f]+ add\(float const.*\)\n)+$")

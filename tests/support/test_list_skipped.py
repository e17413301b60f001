"""The list of skipped cases has each of them, and no other."""

import io
import unittest

from tests.support.list_skipped import skipped

GOOGLETEST = """[ RUN      ] Suite.Case
a_test.cpp:31: Skipped
this CPU has no AVX2
[  SKIPPED ] Suite.Case (0 ms)
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Suite.Case
"""


class ListSkipped(unittest.TestCase):
    def test_unittest(self) -> None:
        def skip(case: unittest.TestCase) -> None:
            case.skipTest("no tool")

        def described(case: unittest.TestCase) -> None:
            """Its description."""
            skip(case)

        def in_part(case: unittest.TestCase) -> None:
            with case.subTest(part=1):
                skip(case)

        members = {"test_a": lambda _: None, "test_b": skip, "test_c": described, "test_d": in_part}
        suite = type("Suite", (unittest.TestCase,), members | {"__module__": "tests.example"})
        log = io.StringIO()
        unittest.TextTestRunner(log, verbosity=2).run(
            unittest.TestLoader().loadTestsFromTestCase(suite)
        )
        expected = [f"tests.example.Suite test_{name}: 'no tool'" for name in "bcd"]
        self.assertEqual(skipped(log.getvalue()), expected)

    def test_googletest(self) -> None:
        self.assertEqual(skipped(GOOGLETEST), ["Suite.Case: this CPU has no AVX2"])

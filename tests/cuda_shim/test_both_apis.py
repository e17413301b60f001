"""The runtime and driver APIs in one process."""

from pathlib import Path

from tests.support.harness import STAND_INS, ProgramTest, margay_run, nvcc

SOURCE = Path(__file__).resolve().with_name("programs") / "both_apis.cu"


class BothApis(ProgramTest):
    def check(self, part: str) -> None:
        program = nvcc("both_apis", SOURCE, f"-L{STAND_INS}", "-lcuda")
        self.assert_prints(margay_run(program, part), "done\n")

    def test_only_the_runtime_api_takes_up_a_context(self) -> None:
        self.check("contexts")

    def test_only_the_runtime_api_sets_the_last_error(self) -> None:
        self.check("errors")

    def test_one_describes_the_textures_of_the_other(self) -> None:
        self.check("textures")

    def test_the_runtime_api_sets_no_attribute_of_a_function(self) -> None:
        self.check("attributes")

    def test_registered_variables_outlast_their_library(self) -> None:
        self.check("unloading")

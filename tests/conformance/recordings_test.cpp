// Every form, on every engine, against what the hardware gave.
#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "tests/conformance/suite/operands.h"
#include "tests/conformance/suite/runner.h"
#include "tests/support/recording.h"

namespace margay::conformance {
namespace {

/// Digests, by form.
std::map<std::string, std::string> readRecording(const std::string& family) {
  std::map<std::string, std::string> recording;
  std::ifstream file = test::openRecording(MARGAY_CONFORMANCE_DIR "/recordings/" + family + ".txt");
  for (std::string hash, name; file >> hash >> name;) recording[name] = hash;
  return recording;
}

std::string outcome(Runner& runner, size_t index, const Words& operands) {
  try {
    return digest(runner.run(index, operands));
  } catch (const std::exception& error) {
    return error.what();
  }
}

class Recordings : public testing::TestWithParam<std::string> {};

TEST_P(Recordings, MatchOnEveryEngine) {
  const std::vector<Form> forms = readFamily(GetParam());
  std::map<std::string, std::string> recording = readRecording(GetParam());
  ASSERT_EQ(recording.size(), forms.size()) << "record this family again";
  std::map<test::Engine, std::unique_ptr<Runner>> runners;
  for (const test::Engine engine : test::engines()) runners[engine] = engineRunner(forms, engine);
  for (size_t i = 0; i < forms.size(); ++i) {
    const Words operands = drawOperands(forms[i], kRecordedSeed);
    for (const auto& [engine, runner] : runners) {
      EXPECT_EQ(outcome(*runner, i, operands), recording[forms[i].name])
          << forms[i].name << " on " << nameOf(engine);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Hopper, Recordings, testing::ValuesIn(families()),
                         [](const auto& family) { return family.param; });

}  // namespace
}  // namespace margay::conformance

// Prints what a family of forms gives on a GPU or on an engine: a recording, or every case.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "tests/conformance/suite/operands.h"
#include "tests/conformance/suite/runner.h"

namespace margay::conformance {
namespace {

struct Options {
  std::string family, on = "gpu", only;
  u64 seed = kRecordedSeed;
  bool values = false, ptx = false;
};

std::string hexOfCase(const std::vector<Value>& values, const Words& words, u32 index) {
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    text += fmt::format(" {:0{}x}", words[i * kCases + index], values[i].bits() / 4);
  }
  return text;
}

void record(const Options& options) {
  std::vector<Form> forms = readFamily(options.family);
  std::erase_if(forms, [&](const Form& form) { return !form.name.starts_with(options.only); });
  if (forms.empty()) throw std::runtime_error("no form's name starts with " + options.only);
  if (options.ptx) return fmt::print("{}", moduleOf(forms));
  const test::Engine engine = options.on == "jit" ? test::Engine::Jit : test::Engine::Interpreter;
  const auto runner = options.on == "gpu" ? gpuRunner(forms) : engineRunner(forms, engine);
  for (size_t i = 0; i < forms.size(); ++i) {
    const Form& form = forms[i];
    const Words operands = drawOperands(form, options.seed), results = runner->run(i, operands);
    if (!options.values) fmt::print("{} {}\n", digest(results), form.name);
    for (u32 index = 0; options.values && index < kCases; ++index) {
      fmt::print("{}{} ->{}\n", form.name, hexOfCase(form.operands, operands, index),
                 hexOfCase(form.results, results, index));
    }
  }
}

}  // namespace
}  // namespace margay::conformance

int main(int argc, char** argv) try {
  margay::conformance::Options options;
  CLI::App app("Prints what a family of instruction forms gives.");
  app.add_option("family", options.family, "A table in tests/conformance/forms")->required();
  app.add_option("--on", options.on, "Where to run")
      ->check(CLI::IsMember({"gpu", "interp", "jit"}));
  app.add_option("--only", options.only, "Only the forms whose names start with this");
  app.add_option("--seed", options.seed, "Draw other operands than those recorded");
  app.add_flag("--values", options.values, "Print every case rather than a digest");
  app.add_flag("--ptx", options.ptx, "Print the kernels rather than run them");
  CLI11_PARSE(app, argc, argv);
  record(options);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "record_forms: {}\n", error.what());
  return 1;
}

// Any text either becomes a kernel that is ready to run or is refused with a CodeError.
#include "emulator/ir/kernel.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/sass/listing/architecture.h"
#include "emulator/sass/listing/load.h"

namespace margay::sass {
namespace {

void exercise(std::string_view text) {
  const Listing listing(text);
  // The length stands in for --arch: one value in each round leaves it out.
  const std::span<const u32> architectures = distinctArchitectures();
  const size_t choice = text.size() % (architectures.size() + 1);
  std::optional<u32> architecture;
  if (choice < architectures.size()) architecture = architectures[choice];
  ListedFunction function = listing.read(listing.functions().front(), architecture);
  const auto module = load(function, {"kernel", "input", {8, 8, 4, 4}});
  ir::prepare(module->lower("kernel", {}).program);
}

}  // namespace
}  // namespace margay::sass

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    margay::sass::exercise({data, size});
  } catch (const margay::CodeError&) {
    // Refusal is the right answer to most inputs.
  }
  return 0;
}

// Any bytes either become kernels that are ready to run or are refused with a CodeError. Those that
// are no ELF file go to a decoder: a byte for the architecture, then instructions.
#include "emulator/binary/elf.h"
#include "emulator/sass/load.h"
#include "emulator/sass/translate/families.h"
#include "tests/fuzz/exercise.h"

namespace margay {
namespace {

void disassemble(u32 architecture, std::span<const std::byte> code) {
  const sass::Family& family = sass::familyOf(architecture);
  for (u64 offset = 0; offset < code.size(); offset += sizeof(u64)) {
    attempt([&] {
      if (const auto fetched = family.decode(architecture, code, 0, offset)) {
        family.print(fetched->instruction);
        family.control(*fetched);
      }
    });
  }
}

}  // namespace
}  // namespace margay

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace margay;
  const auto bytes = std::as_bytes(std::span(data, size));
  if (elf::hasMagic(bytes)) {
    attempt([&] { exercise(*sass::load(std::string(data, size), "input")); });
  } else if (size != 0) {
    attempt([&] { disassemble(static_cast<u8>(data[0]), bytes.subspan(1)); });
  }
  return 0;
}

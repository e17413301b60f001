// Any bytes are either read as a fatbin or refused with a CodeError.
#include "emulator/binary/fatbin.h"
#include "emulator/module.h"

extern "C" int LLVMFuzzerTestOneInput(const margay::u8* data, size_t size) {
  using namespace margay;
  try {
    for (const fatbin::Image& image : fatbin::read(std::as_bytes(std::span(data, size)))) {
      fatbin::unpack(image);
    }
  } catch (const CodeError&) {
    // Refusal is the right answer to most inputs.
  }
  return 0;
}

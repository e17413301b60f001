#include "tools/dump/x86.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "tools/process/failure.h"

namespace margay::tools::dump {
namespace {

/// Zydis is opened only now, so that no other command needs it.
auto* findDisassembler() {
  void* library = dlopen(MARGAY_ZYDIS, RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, "ZydisDisassembleIntel") : nullptr;
  if (function == nullptr)
    throw Failure(Failure::Status::Internal, fmt::format("--x86 needs Zydis: {}", dlerror()));
  return reinterpret_cast<decltype(&ZydisDisassembleIntel)>(function);
}

}  // namespace

std::string disassemble(const jit::Report& report) {
  const auto decode = findDisassembler();
  const auto hot = static_cast<size_t>(report.hotCode.data() - report.code.data());
  std::string text;
  for (size_t offset = hot; offset < report.code.size();) {
    if (offset == hot + report.hotCode.size()) text += "cold:\n";
    ZydisDisassembledInstruction instruction;
    const bool isData = std::ranges::binary_search(report.dataWords, offset);
    if (isData || !ZYAN_SUCCESS(decode(ZYDIS_MACHINE_MODE_LONG_64, offset, &report.code[offset],
                                       report.code.size() - offset, &instruction))) {
      text +=
          fmt::format("  {:04x}  {}\n", offset, isData ? "(the number of a pause)" : "(unknown)");
      offset += isData ? sizeof(u32) : 1;
      continue;
    }
    text += fmt::format("  {:04x}  {}\n", offset, instruction.text);
    offset += instruction.info.length;
  }
  return text;
}

}  // namespace margay::tools::dump

// A public entry point loads the address of its own name, to give to profilers. The program's
// functions may load such a name too, but only the runtime's begin by fetching the runtime's state.
#include "finders/entry_sites.h"
#include "finders/function_table.h"

namespace margay::finders {
namespace {

/// The target of the 32-bit displacement at `offset`, which ends its instruction.
const u8* relativeTarget(Bytes code, size_t offset) {
  return code.data() + offset + sizeof(s32) + element<s32>(code.subspan(offset), 0);
}

/// The bytes from an address to the end of its segment; empty if it is not in the object.
Bytes bytesFrom(const LoadedObject& object, const u8* address) {
  const Bytes segment = object.segmentAround(address);
  return segment.empty() ? segment : segment.subspan(static_cast<size_t>(address - segment.data()));
}

/// The address that an instruction loads, if its opcode is at `offset`; or else null. CUDA 13
/// computes a name's address, and CUDA 12 reads it from a constant.
const u8* loadedAddress(const LoadedObject& object, Bytes code, size_t offset) {
  constexpr u8 kLea = 0x8d, kMov = 0x8b, kMovq = 0x7e, kMovhps = 0x16;
  const bool ripRelative = (code[offset + 1] & 0xc7) == 0x05;
  if (!ripRelative) return nullptr;
  const u8* operand = relativeTarget(code, offset + 2);
  switch (code[offset]) {
    case kLea: return operand;
    case kMov:
    case kMovq:
    case kMovhps: return element<const u8*>(bytesFrom(object, operand), 0);
    default: return nullptr;
  }
}

/// The entry point whose name a function loads, if it loads just one.
std::optional<size_t> entryNamedIn(const LoadedObject& object, Bytes code) {
  constexpr size_t kOpcodeAndOperandBytes = 6;
  std::optional<size_t> named;
  for (size_t at = 0; at + kOpcodeAndOperandBytes <= code.size(); ++at) {
    const u8* address = loadedAddress(object, code, at);
    if (address == nullptr) continue;
    const Bytes text = bytesFrom(object, address);
    if (!asText(text).starts_with("cuda")) continue;
    const std::optional<size_t> entry = findEntry(stringAt(text, 0));
    if (!entry) continue;
    if (named && named != entry) return std::nullopt;
    named = entry;
  }
  return named;
}

const u8* firstCallee(const FunctionTable& functions, Bytes code) {
  constexpr u8 kCall = 0xe8;
  constexpr size_t kCallBytes = 5;
  for (size_t at = 0; at + kCallBytes <= code.size(); ++at) {
    if (code[at] != kCall) continue;
    if (const u8* callee = relativeTarget(code, at + 1); functions.beginsFunction(callee)) {
      return callee;
    }
  }
  return nullptr;
}

/// The entry points among the functions that begin with a call to `callee`; none if two of them
/// claim one name.
EntrySites callersOf(const LoadedObject& object, const FunctionTable& functions, const u8* callee) {
  EntrySites sites;
  for (size_t index = 0; index < functions.size(); ++index) {
    const Bytes code = functions.code(index);
    if (firstCallee(functions, code) != callee) continue;
    const std::optional<size_t> entry = entryNamedIn(object, code);
    if (!entry) continue;
    if (sites.addresses[*entry] != nullptr) return {};
    sites.addresses[*entry] = code.data();
  }
  return sites;
}

EntrySites findNamed(const LoadedObject& object, const FunctionTable& functions) {
  for (size_t index = 0; index < functions.size(); ++index) {
    const Bytes code = functions.code(index);
    if (entryNamedIn(object, code) != EntrySites::kVersionEntry) continue;
    const u8* callee = firstCallee(functions, code);
    if (callee == nullptr) continue;
    const EntrySites sites = callersOf(object, functions, callee);
    // A program's wrappers do not come near this many, with one name each and one callee.
    const auto missing = std::count(sites.addresses.begin(), sites.addresses.end(), nullptr);
    if (static_cast<size_t>(missing) < kRuntimeNames.size() / 3) return sites;
  }
  return {};
}

/// The calls that nvcc makes, and one more, load no name, but lie side by side, and those with a
/// length here have had it from CUDA 12.6 to 13.5.
constexpr auto kCompilersCalls = std::to_array<std::pair<std::string_view, u32>>({
    {"cudaGetExportTable", 0},
    {"__cudaRegisterFatBinary", 43},
    {"__cudaRegisterFatBinaryEnd", 34},
    {"__cudaUnregisterFatBinary", 55},
    {"__cudaRegisterVar", 123},
    {"__cudaRegisterManagedVar", 123},
    {"__cudaRegisterHostVar", 56},
    {"__cudaRegisterFunction", 105},
    {"__cudaInitModule", 0},
    {"__cudaPushCallConfiguration", 0},
    {"__cudaPopCallConfiguration", 0},
    {"__cudaGetKernel", 0},
    {"__cudaLaunchKernel", 10},
    {"__cudaLaunchKernel_ptsz", 10},
    {"__cudaRegisterUnifiedTable", 74},
});

/// The place of the first, unless the object has them nowhere or twice.
std::optional<size_t> findCompilersCalls(const FunctionTable& functions) {
  std::optional<size_t> found;
  for (size_t first = 0; first + kCompilersCalls.size() <= functions.size(); ++first) {
    size_t index = first;
    const bool matches = std::ranges::all_of(kCompilersCalls, [&](const auto& call) {
      return functions.length(index++) == call.second || call.second == 0;
    });
    if (matches && found) return std::nullopt;
    if (matches) found = first;
  }
  return found;
}

}  // namespace

EntrySites findByOwnNames(const LoadedObject& object) {
  // A runtime has under 2,000 functions, and the object around it may have 100 MB of code.
  constexpr size_t kReach = 4096;
  const FunctionTable all(object);
  const std::optional<size_t> first = findCompilersCalls(all);
  if (!first) return findNamed(object, all);
  FunctionTable near = all;
  near.keepAround(*first, kReach);
  EntrySites sites = findNamed(object, near);
  for (size_t index = *first; const auto& [name, length] : kCompilersCalls)
    sites.add(name, all.code(index++).data());
  return sites;
}

}  // namespace margay::finders

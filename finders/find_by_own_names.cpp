// A public entry point loads the address of its own name, to give to profilers. The program's
// functions may load such a name too, but only the runtime's begin by fetching the runtime's state.
#include "finders/entry_sites.h"

namespace margay::finders {
namespace {

/// The functions of an object, from the sorted table in its .eh_frame_hdr.
class FunctionTable {
 public:
  explicit FunctionTable(const LoadedObject& object) : object_(object) {
    for (const Elf64_Phdr& segment : object.segments()) {
      if (segment.p_type != PT_GNU_EH_FRAME) continue;
      const Bytes section = object.contents(segment);
      const auto header = element<Header>(section, 0);
      if (header.encodings != kUsualEncodings) continue;
      base_ = section.data();
      rows_ = slice(section, sizeof header, header.count * sizeof(Row));
    }
  }

  size_t size() const { return rows_.size() / sizeof(Row); }

  /// Up to the next function; empty if that is not code.
  Bytes code(size_t index) const {
    const Bytes segment = object_.segmentAround(start(index), PF_X);
    if (segment.empty()) return {};
    const bool last = index + 1 == size() || !holds(segment, start(index + 1));
    return {start(index), last ? segment.data() + segment.size() : start(index + 1)};
  }

  bool beginsFunction(const u8* address) const {
    size_t low = 0;
    for (size_t high = size(); low < high;) {
      const size_t middle = (low + high) / 2;
      if (start(middle) < address) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < size() && start(low) == address;
  }

 private:
  /// Version 1, with 32-bit fields, and rows that are relative to the header.
  static constexpr std::array<u8, 4> kUsualEncodings{0x01, 0x1b, 0x03, 0x3b};

  struct Header {
    std::array<u8, 4> encodings;
    s32 frames;
    u32 count;
  };
  struct Row {
    s32 start;
    s32 frame;
  };

  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): without a base there are no rows.
  const u8* start(size_t index) const { return base_ + element<Row>(rows_, index).start; }

  const LoadedObject& object_;
  const u8* base_ = nullptr;
  Bytes rows_;
};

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

}  // namespace

EntrySites findByOwnNames(const LoadedObject& object) {
  const FunctionTable functions(object);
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

}  // namespace margay::finders

// Reads a cubin: the ELF file in which ptxas and nvlink leave a module's machine code.
#pragma once

#include <map>

#include "emulator/binary/elf.h"
#include "emulator/module.h"

namespace margay::cubin {

inline constexpr u64 kMaxBytes = u64{1} << 30;
inline constexpr u64 kMaxBankBytes = u64{64} << 10;
inline constexpr u64 kMaxSharedBytes = u64{1} << 20;
inline constexpr u64 kMaxStackBytes = u64{512} << 10;
inline constexpr u64 kMaxAlignment = u64{1} << 20;

/// The bank of `__constant__` variables.
constexpr u32 userBank(u32 architecture) { return architecture < 30 ? 2 : ir::kUserBank; }

/// A place in the code.
struct Location {
  u32 section = 0;
  u64 offset = 0;

  friend auto operator<=>(const Location&, const Location&) = default;
};

/// A section of code, with what belongs to it.
struct Text {
  u64 address = 0;  ///< What a pointer to its start holds.
  u32 sharedBytes = 0;
  std::map<u32, u32> banks;  ///< Its own constant banks: the section of each.
  /// The possible targets of the indirect branch at each offset.
  std::map<u64, std::vector<u64>> branchTargets;
};

struct Function {
  std::string_view name;
  Location entry;
  bool kernel = false;
  bool described = false;  ///< Whether it has an .nv.info section.
  u32 registers = 0;
  u32 frameBytes = 0;
  u32 stackBytes = 0;  ///< With its callees' frames, apart from recursion.

  u32 parameterBase = 0;              ///< In bank 0.
  std::vector<Parameter> parameters;  ///< Their offsets count from `parameterBase`.
  LaunchBounds bounds;

  u32 parameterBytes() const;
  /// A function that is copied into a kernel's section is named `$KERNEL$FUNCTION`.
  std::string_view ownName() const;
};

/// It points into the bytes that it was read from.
struct Cubin {
  u32 architecture = 0;         ///< 90 for sm_90 and sm_90a.
  u32 virtualArchitecture = 0;  ///< That of the PTX that it was compiled from.
  bool linked = false;          ///< False for an object that has yet to go through nvlink.
  elf::File file;
  std::vector<elf::Symbol> symbols;
  /// In the reserved shared memory: the barrier at which a pair of blocks allocates tensor memory.
  std::optional<u32> tmemPairBarrier;
  std::vector<std::vector<elf::Relocation>> relocations;  ///< By section.
  std::map<u32, Text> texts;                              ///< By section.
  std::map<u64, u32> textAt;  ///< The section of code that starts at each address.
  std::map<Location, Function> functions;
  std::map<u32, u32> banks;  ///< The constant banks that all kernels share: the section of each.

  const elf::Section& section(u32 index) const { return file.sections[index]; }
  u64 addressOf(Location place) const { return texts.at(place.section).address + place.offset; }
  /// The place in the code that has an address, if any has.
  std::optional<Location> locate(u64 address) const;
  /// The section of a bank as code in `text` sees it, if there is one.
  std::optional<u32> findBank(const Text& text, u32 bank) const;
  /// The section that holds `__constant__` variables, if there is one.
  std::optional<u32> userConstants() const { return findBank({}, userBank(architecture)); }
  u32 constantBytes() const;
  u32 staticSharedBytes(const Function& kernel) const;
};

/// Whether these bytes begin an ELF file for a GPU.
bool isCubin(std::span<const std::byte> bytes);
/// Throws CodeError, which names the section that is damaged.
Cubin read(std::span<const std::byte> bytes);

}  // namespace margay::cubin

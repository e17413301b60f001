// The entries of DWARF 2 to 4, as PTX and cubins both carry them. It trusts none of their bytes.
#pragma once

#include "emulator/binary/cursor.h"
#include "emulator/debug_info/debug_info.h"

namespace margay::debug_info {

/// Entries, types and inlined calls nest no deeper than this.
inline constexpr u32 kMaxNesting = 1000;

/// A number, or an offset from a variable.
struct Reference {
  u64 value = 0;
  std::string_view symbol;
};

struct Section {
  std::span<const std::byte> bytes;
  std::map<u64, Reference> references;  ///< What the fields at these offsets really hold.

  /// Reads a field of 4 or 8 bytes, by a cursor over any part of `bytes`.
  Reference read(Cursor& cursor, u32 size) const;
};

struct Sections {
  Section info, abbreviations, strings, locations, ranges;

  /// Null if it is none of these.
  Section* find(std::string_view name);
};

struct Attribute {
  u64 name = 0;
  u64 number = 0;  ///< A reference to an entry is its offset in the section.
  std::string_view text;
  std::optional<std::span<const std::byte>> block;
  bool isAddress = false;
};

struct Entry {
  u64 tag = 0;
  u32 parent = ir::kNone;
  std::vector<Attribute> attributes;

  const Attribute* find(u64 name) const;
};

struct Unit {
  u32 pointerBytes = 8;
  std::vector<Entry> entries;  ///< A parent comes before its children.
  std::vector<u64> offsets;    ///< Of each entry.

  /// The index of the entry at an offset, or ir::kNone.
  u32 indexAt(u64 offset) const;
};

/// Both throw CodeError. The results point into the sections.
std::vector<Unit> readUnits(const Sections& sections);
std::string_view stringAt(const Section& strings, u64 offset);

}  // namespace margay::debug_info

#include "emulator/debug_info/entries.h"

#include <fmt/core.h>

#include <algorithm>

namespace margay::debug_info {
namespace {

enum class Form : u8 {
  Address = 1,
  Block2 = 3,
  Block4,
  Data2,
  Data4,
  Data8,
  String,
  Block,
  Block1,
  Data1,
  Flag,
  Signed,
  StringOffset,
  Unsigned,
  SectionReference,
  Reference1,
  Reference2,
  Reference4,
  Reference8,
  ReferenceUleb,
  SectionOffset = 0x17,
  Expression,
  FlagPresent,
};

constexpr size_t kMaxAttributes = 64;

struct Abbreviation {
  u64 tag = 0;
  bool hasChildren = false;
  std::vector<std::pair<u64, u64>> forms;  ///< With the name of each attribute.
};

using Abbreviations = std::map<u64, Abbreviation>;

Abbreviations readAbbreviations(const Section& section, u64 offset) {
  Abbreviations all;
  Cursor cursor = Cursor(section.bytes, ".debug_abbrev").skip(offset);
  for (u64 code = 0; !cursor.atEnd() && (code = cursor.readUleb128()) != 0;) {
    Abbreviation& next = all[code] = {cursor.readUleb128(), cursor.read<u8>() != 0};
    while (true) {
      const u64 name = cursor.readUleb128(), form = cursor.readUleb128();
      if (name == 0) break;
      next.forms.emplace_back(name, form);
      if (next.forms.size() > kMaxAttributes) cursor.fail("an entry has too many attributes");
    }
  }
  return all;
}

class UnitReader {
 public:
  /// `start` is the offset of the unit's length, which `cursor` follows.
  UnitReader(const Sections& sections, Cursor cursor, u64 start)
      : sections_(sections), cursor_(cursor), start_(start) {}

  Unit read() {
    version_ = cursor_.read<u16>();
    if (version_ < 2 || version_ > 4)
      cursor_.fail(fmt::format("DWARF {} is not supported", version_));
    const Abbreviations abbreviations = readAbbreviations(sections_.abbreviations, field(4));
    unit_.pointerBytes = cursor_.read<u8>();
    if (unit_.pointerBytes != 4 && unit_.pointerBytes != 8) cursor_.fail("its header is wrong");
    std::vector<u32> open;
    while (!cursor_.atEnd()) {
      const u64 offset = start_ + sizeof(u32) + cursor_.position(), code = cursor_.readUleb128();
      if (code == 0) {
        if (!open.empty()) open.pop_back();
        continue;
      }
      const auto found = abbreviations.find(code);
      if (found == abbreviations.end()) cursor_.fail("an entry has no abbreviation");
      Entry entry{found->second.tag, open.empty() ? ir::kNone : open.back()};
      for (const auto& [name, form] : found->second.forms)
        entry.attributes.push_back(readAttribute(name, form));
      if (found->second.hasChildren) open.push_back(static_cast<u32>(unit_.entries.size()));
      if (open.size() > kMaxNesting)
        cursor_.fail(fmt::format("entries nest more than {} deep", kMaxNesting));
      unit_.entries.push_back(std::move(entry));
      unit_.offsets.push_back(offset);
    }
    return std::move(unit_);
  }

 private:
  u64 field(u32 size) { return sections_.info.read(cursor_, size).value; }

  Attribute readAttribute(u64 name, u64 form) {
    const auto block = [&](u64 size) { return Attribute{name, 0, {}, cursor_.take(size)}; };
    switch (static_cast<Form>(std::min<u64>(form, 0xff))) {
      case Form::Address: return {name, field(unit_.pointerBytes), {}, {}, true};
      case Form::Block1: return block(cursor_.read<u8>());
      case Form::Block2: return block(cursor_.read<u16>());
      case Form::Block4: return block(cursor_.read<u32>());
      case Form::Block:
      case Form::Expression: return block(cursor_.readUleb128());
      case Form::Flag:
      case Form::Data1: return {name, cursor_.read<u8>()};
      case Form::Data2: return {name, cursor_.read<u16>()};
      case Form::SectionOffset:
      case Form::Data4: return {name, field(4)};
      case Form::Data8: return {name, field(8)};
      case Form::Signed: return {name, static_cast<u64>(cursor_.readSleb128())};
      case Form::Unsigned: return {name, cursor_.readUleb128()};
      case Form::FlagPresent: return {name, 1};
      case Form::String: return {name, 0, cursor_.readString()};
      case Form::StringOffset: return {name, 0, stringAt(sections_.strings, field(4))};
      case Form::SectionReference: return {name, field(version_ == 2 ? unit_.pointerBytes : 4)};
      case Form::Reference1: return {name, start_ + cursor_.read<u8>()};
      case Form::Reference2: return {name, start_ + cursor_.read<u16>()};
      case Form::Reference4: return {name, start_ + cursor_.read<u32>()};
      case Form::Reference8: return {name, start_ + cursor_.read<u64>()};
      case Form::ReferenceUleb: return {name, start_ + cursor_.readUleb128()};
    }
    cursor_.fail(fmt::format("attributes of form {:#x} are not supported", form));
  }

  const Sections& sections_;
  Cursor cursor_;
  const u64 start_;
  u16 version_ = 0;
  Unit unit_;
};

}  // namespace

Reference Section::read(Cursor& cursor, u32 size) const {
  const std::span<const std::byte> field = cursor.take(size);
  const auto found = references.find(static_cast<u64>(field.data() - bytes.data()));
  if (found != references.end()) return found->second;
  Reference plain;
  std::memcpy(&plain.value, field.data(), size);
  return plain;
}

Section* Sections::find(std::string_view name) {
  if (name == ".debug_info") return &info;
  if (name == ".debug_abbrev") return &abbreviations;
  if (name == ".debug_str") return &strings;
  if (name == ".debug_loc") return &locations;
  return name == ".debug_ranges" ? &ranges : nullptr;
}

const Attribute* Entry::find(u64 name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

u32 Unit::indexAt(u64 offset) const {
  const auto found = std::ranges::lower_bound(offsets, offset);
  return found != offsets.end() && *found == offset ? static_cast<u32>(found - offsets.begin())
                                                    : ir::kNone;
}

std::vector<Unit> readUnits(const Sections& sections) {
  std::vector<Unit> units;
  for (Cursor cursor(sections.info.bytes, ".debug_info"); !cursor.atEnd();) {
    const u64 start = cursor.position();
    if (const auto length = cursor.read<u32>(); length != 0)
      units.push_back(UnitReader(sections, cursor.split(length), start).read());
  }
  return units;
}

std::string_view stringAt(const Section& strings, u64 offset) {
  return Cursor(strings.bytes, ".debug_str").skip(offset).readString();
}

}  // namespace margay::debug_info

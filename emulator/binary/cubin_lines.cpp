#include "emulator/binary/cubin_lines.h"

#include <fmt/core.h>

#include <algorithm>

namespace margay::cubin {
namespace {

enum class Opcode : u8 {
  Extended,
  Copy,
  AdvancePc,
  AdvanceLine,
  SetFile,
  ConstAddPc = 8,
  FixedAdvancePc,
};

enum class ExtendedOpcode : u8 { EndSequence = 1, SetAddress, InlinedAt = 0x90 };

constexpr size_t kMaxPathBytes = 4096;

}  // namespace

/// Runs one unit of the table, in the format of DWARF 2 to 4.
class LineTable::Program {
 public:
  /// `start` is where `unit` lies in the section.
  Program(LineTable& table, const Cubin& cubin, std::span<const elf::Relocation> relocations,
          Cursor unit, size_t start)
      : table_(table), cubin_(cubin), relocations_(relocations), unit_(unit), start_(start) {}

  void run() {
    const auto version = unit_.read<u16>();
    if (version < 2 || version > 4) return;
    readHeader(unit_.split(unit_.read<u32>()), version);
    while (!unit_.atEnd()) step(unit_.read<u8>());
  }

 private:
  void readHeader(Cursor header, u16 version) {
    addressUnit_ = header.read<u8>();
    lineBase_ = header.skip(version == 4 ? 2 : 1).read<s8>();
    lineRange_ = header.read<u8>();
    firstSpecial_ = header.read<u8>();
    if (lineRange_ == 0 || firstSpecial_ == 0) header.fail("its header is inconsistent");
    operandCounts_ = header.take(firstSpecial_ - 1);

    std::vector<std::string_view> folders{{}};
    for (auto name = header.readString(); !name.empty(); name = header.readString()) {
      folders.push_back(name);
    }
    firstFile_ = table_.files_.size();
    for (auto name = header.readString(); !name.empty(); name = header.readString()) {
      const u64 index = header.readUleb128();
      header.readUleb128();  // Its time.
      header.readUleb128();  // Its size.
      if (index >= folders.size() || folders[index].size() > kMaxPathBytes) {
        header.fail(fmt::format("the folder of {} is missing or too long", name));
      }
      const bool whole = index == 0 || name.starts_with('/');
      table_.files_.push_back(whole ? std::string(name)
                                    : fmt::format("{}/{}", folders[index], name));
    }
  }

  void step(u8 opcode) {
    if (opcode >= firstSpecial_) {
      const u32 special = opcode - firstSpecial_;
      advance(special / lineRange_);
      line_ += static_cast<u32>(lineBase_) + special % lineRange_;
      return addRow();
    }
    switch (static_cast<Opcode>(opcode)) {
      case Opcode::Extended: return stepExtended();
      case Opcode::Copy: return addRow();
      case Opcode::AdvancePc: return advance(unit_.readUleb128());
      case Opcode::AdvanceLine: line_ += static_cast<u32>(unit_.readSleb128()); return;
      case Opcode::SetFile: file_ = unit_.readUleb128(); return;
      case Opcode::ConstAddPc: return advance((255 - firstSpecial_) / lineRange_);
      case Opcode::FixedAdvancePc: place_.offset += unit_.read<u16>(); return;
    }
    for (auto count = static_cast<u8>(operandCounts_[opcode - 1U]); count > 0; --count) {
      unit_.readUleb128();
    }
  }

  void stepExtended() {
    const u64 length = unit_.readUleb128();
    const size_t operandOffset = start_ + unit_.position() + 1;
    Cursor body = unit_.split(length);
    const auto opcode = body.read<ExtendedOpcode>();
    if (opcode == ExtendedOpcode::SetAddress) {
      setAddress(operandOffset, cubin_.file.readPointer(body));
    } else if (opcode == ExtendedOpcode::InlinedAt) {
      // It counts the sequence's rows from 1, and 0 is for none.
      const u64 row = body.readUleb128() - 1;
      call_ =
          row < table_.sequence_.size() - firstRow_ ? static_cast<u32>(firstRow_ + row) : ir::kNone;
    } else if (opcode == ExtendedOpcode::EndSequence) {
      firstRow_ = table_.sequence_.size();
      call_ = ir::kNone;
      table_.rows_.try_emplace(place_);
      place_ = {};
      file_ = line_ = 1;
    }
  }

  /// Code that the linker dropped has no relocation, and its rows go to section 0.
  void setAddress(u64 offset, u64 stored) {
    place_ = {};
    const auto found = std::ranges::lower_bound(relocations_, offset, {}, &elf::Relocation::offset);
    if (found == relocations_.end() || found->offset != offset) return;
    const elf::Symbol& symbol = cubin_.symbols[found->symbol];
    place_ = {symbol.section,
              symbol.value + (found->addend ? static_cast<u64>(*found->addend) : stored)};
  }

  void advance(u64 units) { place_.offset += units * addressUnit_; }

  void addRow() {
    const bool known = file_ - 1 < table_.files_.size() - firstFile_;
    table_.rows_[place_] = {known ? static_cast<u32>(firstFile_ + file_ - 1) : ir::kNone, line_,
                            call_};
    table_.sequence_.push_back(table_.rows_[place_]);
  }

  LineTable& table_;
  const Cubin& cubin_;
  std::span<const elf::Relocation> relocations_;
  Cursor unit_;
  size_t start_;

  u32 addressUnit_ = 1, lineRange_ = 1, firstSpecial_ = 1;
  s8 lineBase_ = 0;
  std::span<const std::byte> operandCounts_;
  size_t firstFile_ = 0;

  Location place_;
  u64 file_ = 1;
  u32 line_ = 1;
  u32 call_ = ir::kNone;
  size_t firstRow_ = table_.sequence_.size();
};

LineTable::LineTable(const Cubin& cubin) {
  const elf::Section* section = cubin.file.find(".debug_line");
  if (section == nullptr) return;
  const auto& relocations =
      cubin.relocations[static_cast<size_t>(section - cubin.file.sections.data())];
  for (Cursor cursor = section->cursor(); !cursor.atEnd();) {
    const auto length = cursor.read<u32>();
    const size_t start = cursor.position();
    if (length != 0) Program(*this, cubin, relocations, cursor.split(length), start).run();
  }
}

std::vector<ir::SourceLine> LineTable::callsAround(const Line& line) const {
  constexpr size_t kMostFollowed = 4 * ir::kMaxInlinedCalls;
  std::vector<ir::SourceLine> calls;
  for (u32 row = line.call; row != ir::kNone && calls.size() < kMostFollowed;
       row = sequence_[row].call)
    calls.push_back({sequence_[row].file, sequence_[row].number});
  if (calls.size() > ir::kMaxInlinedCalls)
    calls.erase(calls.begin(), calls.end() - ir::kMaxInlinedCalls);
  return calls;
}

LineTable::Line LineTable::find(Location place) const {
  const auto after = rows_.upper_bound(place);
  if (after == rows_.begin() || std::prev(after)->first.section != place.section) return {};
  return std::prev(after)->second;
}

}  // namespace margay::cubin

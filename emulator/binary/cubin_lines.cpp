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

enum class ExtendedOpcode : u8 { EndSequence = 1, SetAddress, InlinedCall = 0x90 };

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
    const auto headerBytes = unit_.read<u32>();
    Cursor header = unit_.split(headerBytes);
    readHeader(header, version);
    // NVIDIA's header may end with where the unit's names begin, which linking moves.
    if (headerBytes - header.position() == sizeof(u32)) firstName_ = header.read<u32>();
    while (!unit_.atEnd()) step(unit_.read<u8>());
  }

 private:
  void readHeader(Cursor& header, u16 version) {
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
    table_.unitFiles_[start_ - sizeof(u32)] = {firstFile_, table_.files_.size() - firstFile_};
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
    } else if (opcode == ExtendedOpcode::EndSequence) {
      table_.rows_.try_emplace(place_);
      place_ = {};
      file_ = line_ = 1;
      call_ = ir::kNone;
      sequence_.clear();
    } else if (opcode == ExtendedOpcode::InlinedCall) {
      const u64 row = body.readUleb128();
      enterCall(row, body.readUleb128());
    }
  }

  /// The rows that follow are in a function that was inlined at an earlier one, counted from 1.
  void enterCall(u64 row, u64 name) {
    call_ = ir::kNone;
    if (row - 1 >= sequence_.size()) return;
    const Line site = sequence_[row - 1];
    const auto [call, fresh] =
        calls_.try_emplace({site.file, site.number, site.call, name}, table_.calls_.size());
    if (fresh) table_.calls_.push_back({site, firstName_ + name});
    call_ = call->second;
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
    const u32 file = known ? static_cast<u32>(firstFile_ + file_ - 1) : ir::kNone;
    table_.rows_[place_] = sequence_.emplace_back(Line{file, line_, call_});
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
  u64 firstName_ = 0;

  Location place_;
  u64 file_ = 1;
  u32 line_ = 1, call_ = ir::kNone;
  std::vector<Line> sequence_;
  std::map<std::array<u64, 4>, u32> calls_;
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
  std::vector<ir::SourceLine> sites;
  for (u32 call = line.call; call != ir::kNone && sites.size() < kMostFollowed;
       call = calls_[call].site.call)
    sites.push_back({calls_[call].site.file, calls_[call].site.number});
  if (sites.size() > ir::kMaxInlinedCalls)
    sites.erase(sites.begin(), sites.end() - ir::kMaxInlinedCalls);
  return sites;
}

u32 LineTable::fileOf(u64 unit, u64 number) const {
  const auto found = unitFiles_.find(unit);
  if (found == unitFiles_.end() || number - 1 >= found->second.second) return ir::kNone;
  return static_cast<u32>(found->second.first + number - 1);
}

LineTable::Line LineTable::find(Location place) const {
  const auto after = rows_.upper_bound(place);
  if (after == rows_.begin() || std::prev(after)->first.section != place.section) return {};
  return std::prev(after)->second;
}

}  // namespace margay::cubin

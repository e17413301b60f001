#include "emulator/sass/listing/data_sections.h"

#include "emulator/base/address_map.h"
#include "emulator/base/numbers.h"
#include "emulator/base/text.h"

namespace margay::sass {
namespace {

constexpr u64 kBankCount = 32;

struct Directive {
  std::string_view name;
  u32 bytes;
};

constexpr Directive kDirectives[] = {{".byte", 1}, {".short", 2}, {".word", 4}, {".dword", 8}};

/// The bank that a section holds for a function.
std::optional<u32> bankOf(std::string_view section, std::string_view function) {
  if (!take(section, ".nv.constant")) return std::nullopt;
  const std::optional<u64> bank = toUnsigned(takeWhile(section, isDigit));
  const bool applies = section.empty() || section.substr(1) == function;
  if (!applies || !bank || *bank == 0 || *bank >= kBankCount) return std::nullopt;
  return static_cast<u32>(*bank);
}

class BankWriter {
 public:
  BankWriter(std::map<u32, u32>& words, const Labels& labels) : words_(words), labels_(labels) {}

  void add(const Statement& statement) {
    line_ = statement.line;
    offset_ = statement.address.value_or(offset_);
    std::string_view rest = statement.text;
    const std::string_view name = takeWhile(rest, isOpcodeChar);
    const u64 count = std::min(toUnsigned(trim(rest)).value_or(0), u64{kConstantBankBytes} + 1);
    if (name == ".align" && count != 0) offset_ = alignUp(offset_, count);
    for (u64 i = 0; name == ".zero" && i < count; ++i) put(0, 1);
    for (const Directive& directive : kDirectives) {
      if (name != directive.name) continue;
      while (!rest.empty()) {
        const std::string_view item = rest.substr(0, rest.find(','));
        rest.remove_prefix(std::min(rest.size(), item.size() + 1));
        put(valueOf(trim(item)), directive.bytes);
      }
    }
  }

 private:
  std::optional<u64> valueOf(std::string_view item) const {
    const auto label = labels_.find(item.substr(0, item.find("@srel")));
    return label != labels_.end() ? label->second : toUnsigned(item);
  }

  void put(std::optional<u64> value, u32 bytes) {
    if (offset_ + bytes > kConstantBankBytes) failAt(line_, "a constant bank has at most 64 KiB");
    for (u32 i = 0; i < bytes; ++i, ++offset_) {
      if (!value) continue;
      const auto byte = static_cast<u8>(*value >> 8 * i);
      words_[static_cast<u32>(offset_ / 4 * 4)] |= u32{byte} << offset_ % 4 * 8;
    }
  }

  std::map<u32, u32>& words_;
  const Labels& labels_;
  u64 offset_ = 0;
  u32 line_ = 0;
};

}  // namespace

std::optional<std::string_view> sectionOf(const Statement& statement) {
  std::string_view rest = statement.text;
  if (statement.kind != Statement::Kind::Directive || !take(rest, ".section ")) return std::nullopt;
  return takeWhile(rest, isLabelChar);
}

std::map<u32, std::map<u32, u32>> readBanks(std::span<const Statement> statements,
                                            std::string_view function, const Labels& labels) {
  std::map<u32, std::map<u32, u32>> banks;
  std::optional<BankWriter> writer;
  for (const Statement& statement : statements) {
    if (const std::optional<std::string_view> section = sectionOf(statement)) {
      writer.reset();
      const std::optional<u32> bank = bankOf(*section, function);
      if (bank && !banks.contains(*bank)) writer.emplace(banks[*bank], labels);
    } else if (writer && statement.kind == Statement::Kind::Directive) {
      writer->add(statement);
    }
  }
  return banks;
}

}  // namespace margay::sass

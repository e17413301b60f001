#include "tools/exec/argument.h"

#include <fmt/format.h>

#include <cstring>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/input_file.h"
#include "emulator/semantics/float_format.h"
#include "tools/process/failure.h"

namespace margay::tools::exec {
namespace {

using ir::Type;

struct TypeName {
  std::string_view name;
  Type type;
};

constexpr TypeName kTypes[] = {
    {"u8", Type::U8},   {"u16", Type::U16},   {"u32", Type::U32}, {"u64", Type::U64},
    {"s8", Type::S8},   {"s16", Type::S16},   {"s32", Type::S32}, {"s64", Type::S64},
    {"i8", Type::S8},   {"i16", Type::S16},   {"i32", Type::S32}, {"i64", Type::S64},
    {"f16", Type::F16}, {"bf16", Type::BF16}, {"f32", Type::F32}, {"f64", Type::F64},
};

size_t sizeOf(Type type) { return ir::bitsOf(type) / 8; }

/// Hexadecimal gives the bits, whatever the type.
std::optional<u64> toBits(std::string_view text, Type type) {
  const u64 mask = lowBits(ir::bitsOf(type));
  take(text, "+");
  const bool givesBits = text.starts_with("0x") || text.starts_with("0X");
  if (ir::isFloat(type) && !givesBits) {
    const std::optional<double> value =
        type == Type::F32 ? std::optional<double>(toNumber<float>(text)) : toNumber<double>(text);
    if (!value) return std::nullopt;
    return semantics::fromDouble(semantics::formatOf(type), *value);
  }
  const bool negative = take(text, "-");
  const std::optional<u64> magnitude = toUnsigned(text);
  const u64 limit = negative ? mask / 2 + 1 : ir::isSigned(type) && !givesBits ? mask / 2 : mask;
  if (!magnitude || *magnitude > limit) return std::nullopt;
  return (negative ? 0 - *magnitude : *magnitude) & mask;
}

class ArgumentParser {
 public:
  explicit ArgumentParser(std::string_view spec) : value_{std::string(spec)}, rest_(trim(spec)) {}

  Argument run() && {
    const std::string_view name = takeWhile(rest_, isWordChar);
    const auto* type = std::ranges::find(kTypes, name, &TypeName::name);
    if (type == std::end(kTypes))
      refuse("it has to start with a type: u8 to u64, s8 to s64, f16, bf16, f32 or f64");
    value_.type = type->type;
    typeName_ = name;
    value_.isBuffer = take(rest_, "[");
    const std::optional<u64> count = value_.isBuffer ? takeCount() : 1;
    const bool initialised = take(rest_, "=");
    if (!initialised && (!rest_.empty() || !count || !value_.isBuffer)) refuse("it has no value");
    if (count) value_.bytes.resize(*count * size());
    if (initialised) initialise(count);
    return std::move(value_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    failUsage(
        fmt::format("--arg {}: {}\n  For example: u32=5, f32=1.5, 'f32[64]', 'u32[64]=iota', "
                    "'s32[3]=1,-2,3', 'u8[9]=@file'",
                    quote(value_.spec), problem));
  }

  size_t size() const { return sizeOf(value_.type); }
  size_t count() const { return value_.bytes.size() / size(); }
  void set(size_t index, u64 bits) { std::memcpy(&value_.bytes[index * size()], &bits, size()); }

  /// Empty brackets leave the count to the contents.
  std::optional<u64> takeCount() {
    if (take(rest_, "]")) return std::nullopt;
    const std::optional<u64> count = toUnsigned(takeWhile(rest_, isWordChar));
    if (!take(rest_, "]") || !count || *count == 0 || *count > kMaxBufferBytes / size())
      refuse(fmt::format("a buffer has from 1 to {} elements", kMaxBufferBytes / size()));
    return count;
  }

  void initialise(std::optional<u64> stated) {
    if (value_.isBuffer && take(rest_, "@")) return fillFromFile(stated.has_value());
    if (value_.isBuffer && stated && rest_ == "iota") return fillWithIndices();
    const auto given = static_cast<size_t>(std::ranges::count(rest_, ',')) + 1;
    if (!stated) value_.bytes.resize(given * size());
    if (given == 1) {
      const u64 bits = element(rest_);
      for (size_t index = 0; index < count(); ++index) set(index, bits);
      return;
    }
    if (given != count()) refuse(fmt::format("it has {} values and room for {}", given, count()));
    for (size_t index = 0; index < given; ++index) {
      const std::string_view item = rest_.substr(0, rest_.find(','));
      rest_.remove_prefix(std::min(rest_.size(), item.size() + 1));
      set(index, element(item));
    }
  }

  u64 element(std::string_view text) const {
    const std::optional<u64> bits = toBits(trim(text), value_.type);
    if (!bits) refuse(fmt::format("{} is not a value of type {}", quote(text), typeName_));
    return *bits;
  }

  void fillWithIndices() {
    const semantics::FloatFormat format = semantics::formatOf(value_.type);
    for (size_t index = 0; index < count(); ++index) {
      set(index,
          ir::isFloat(value_.type) ? semantics::pack(format, {.significand = index}) : index);
    }
  }

  void fillFromFile(bool sized) {
    const std::string contents = readInputFile(std::string(rest_), kMaxBufferBytes);
    if (!sized) value_.bytes.resize(std::max(contents.size() / size(), size_t{1}) * size());
    if (contents.size() != value_.bytes.size()) {
      refuse(fmt::format("the file has {} bytes, and the buffer {}", contents.size(),
                         value_.bytes.size()));
    }
    std::memcpy(value_.bytes.data(), contents.data(), contents.size());
  }

  Argument value_;
  std::string_view rest_;
  std::string_view typeName_;
};

void appendElement(fmt::memory_buffer& out, Type type, u64 bits) {
  const u32 unused = 64 - ir::bitsOf(type);
  const auto append = [&](auto value) { fmt::format_to(std::back_inserter(out), "{}\n", value); };
  if (type == Type::F64) return append(std::bit_cast<double>(bits));
  if (ir::isFloat(type)) return append(semantics::toFloat(semantics::formatOf(type), bits));
  if (ir::isSigned(type)) return append(static_cast<s64>(bits << unused) >> unused);
  append(bits);
}

}  // namespace

Argument parseArgument(std::string_view spec) { return ArgumentParser(spec).run(); }

u64 parseRegisterValue(std::string_view text, ir::RegClass cls) {
  text = trim(text);
  if (cls == ir::RegClass::Pred) {
    if (!isAnyOf(text, {"0", "1", "false", "true"}))
      failUsage(fmt::format("--reg: a predicate or a flag is 0 or 1, not {}", quote(text)));
    return isAnyOf(text, {"1", "true"}) ? 1 : 0;
  }
  std::optional<u64> bits = toBits(text, ir::typeOf(cls));
  if (!bits && text.find_first_not_of("+-0123456789") != std::string_view::npos)
    bits = toBits(text, cls == ir::RegClass::B64 ? Type::F64 : Type::F32);
  if (!bits)
    failUsage(fmt::format("--reg: {} is no number of {} bits", quote(text), ir::bitsOf(cls)));
  return *bits;
}

void printElements(Type type, std::span<const std::byte> bytes) {
  constexpr size_t kBatchBytes = 64 << 10;
  fmt::memory_buffer out;
  for (size_t offset = 0; offset < bytes.size(); offset += sizeOf(type)) {
    u64 bits = 0;
    std::memcpy(&bits, &bytes[offset], sizeOf(type));
    appendElement(out, type, bits);
    if (out.size() < kBatchBytes && offset + sizeOf(type) < bytes.size()) continue;
    fmt::print("{}", std::string_view(out.data(), out.size()));
    out.clear();
  }
}

}  // namespace margay::tools::exec

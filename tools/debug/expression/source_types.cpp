#include "tools/debug/expression/source_types.h"

#include <fmt/core.h>

#include <bit>

#include "emulator/base/address_map.h"
#include "emulator/semantics/integer.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using Source = debug_info::Type;
using Kind = Source::Kind;
using enum ir::Type;

/// The parts that one value shows, and that a search for a member visits.
constexpr u32 kMostPartsShown = 200, kMostBasesSearched = 1000;

const Source* stripped(const Source* type) {
  while (type != nullptr && type->kind == Kind::Alias) type = type->target;
  return type;
}

ir::Type scalarOf(const Source& type) {
  constexpr ir::Type kSigned[] = {S8, S16, S32, S64}, kUnsigned[] = {U8, U16, U32, U64};
  if (type.kind == Kind::Bool) return Pred;
  if (type.name == "__half") return F16;
  if (type.kind == Kind::Float) return type.size == 8 ? F64 : type.size == 4 ? F32 : F16;
  if (!std::has_single_bit(type.size) || type.size > sizeof(u64)) return U8;
  const bool isSigned = type.kind == Kind::Signed || type.kind == Kind::Enum;
  return (isSigned ? kSigned : kUnsigned)[std::countr_zero(type.size)];
}

Place offsetBy(Place place, u64 bytes) {
  place.address += bytes;
  return place;
}

Value read(const Scope& scope, const Place& whole, const Source::Member& member) {
  const Place place = offsetBy(whole, member.offset);
  if (member.bits == 0) return fetch(scope, member.type, place);
  const Type type = typeOf(member.type);
  const u64 word = scope.load(place, std::min((member.firstBit + member.bits + 7) / 8, 8U));
  const u64 bits =
      semantics::extendBits(word >> member.firstBit, member.bits, ir::isSigned(type.scalar));
  return {type, bits & lowBits(ir::bitsOf(type.stored()))};
}

/// With its offset in the whole, if it belongs to a base class.
std::optional<Source::Member> search(const Source* type, std::string_view name, u32& budget) {
  if (type == nullptr || budget == 0) return std::nullopt;
  --budget;
  for (const Source::Member& member : type->members) {
    if (member.name == name) return member;
  }
  for (const Source::Member& base : type->members) {
    auto found = base.name.empty() ? search(stripped(base.type), name, budget) : std::nullopt;
    if (!found) continue;
    found->offset += base.offset;
    return found;
  }
  return std::nullopt;
}

std::optional<Source::Member> search(Type whole, std::string_view name) {
  u32 budget = kMostBasesSearched;
  const bool isStructure = whole.pointers == 1 || whole.isCompound();
  return isStructure && !name.empty() ? search(whole.source, name, budget) : std::nullopt;
}

class Describer {
 public:
  Describer(const Scope& scope, char format) : scope_(scope), format_(format) {}

  std::string of(const Value& value) {
    if (!value.type.isCompound()) return value.text(format_);
    const Source& type = *value.type.source;
    const bool isArray = type.kind == Kind::Array;
    if (isArray && type.size == 0) return decayed(value).text();
    std::string text;
    for (u64 index = 0; index < (isArray ? type.size : type.members.size()); ++index) {
      if (index != 0) text += ", ";
      if (shown_++ >= kMostPartsShown) return '{' + text + "...}";
      if (!isArray && !type.members[index].name.empty())
        text += printable(type.members[index].name) + " = ";
      text += of(isArray ? elementOf(scope_, value, index)
                         : read(scope_, *value.place, type.members[index]));
    }
    return '{' + text + '}';
  }

 private:
  const Scope& scope_;
  const char format_;
  u32 shown_ = 0;
};

}  // namespace

bool Type::isCompound() const {
  if (pointers != 0 || source == nullptr) return false;
  return source->kind == Kind::Array || (source->kind == Kind::Struct && scalar != F16);
}

u64 Type::stride() const {
  if (!isCompound()) return bytes();
  return source->kind == Kind::Array ? source->size * typeOf(source->target).stride()
                                     : source->size;
}

std::string Type::sourceName() const {
  std::string axes;
  Type element{scalar, 0, space, bank, source};
  for (; element.isArray(); element = typeOf(element.source->target))
    axes += fmt::format("[{}]", element.source->size);
  if (!axes.empty()) return element.name() + axes;
  return source->name.empty() ? "(anonymous)" : printable(source->name);
}

bool Type::isArray() const { return isCompound() && source->kind == Kind::Array; }

Type typeOf(const Source* source) {
  static const Source kVoid{Kind::Void, "void"};
  u32 pointers = 0;
  for (source = stripped(source);
       source != nullptr && (source->kind == Kind::Pointer || source->kind == Kind::Reference);
       source = stripped(source->target))
    ++pointers;
  if (source == nullptr || source->kind == Kind::Void) source = &kVoid;
  return {.scalar = scalarOf(*source), .pointers = pointers, .source = source};
}

Value fromBits(const Scope& scope, const Source* source, u64 bits, std::optional<Place> place) {
  source = stripped(source);
  if (source != nullptr && source->kind == Kind::Reference)
    return fetch(scope, typeOf(source->target), {.address = bits});
  const Type type = typeOf(source);
  if (type.isCompound())
    throw CommandError("a structure or an array in registers is not supported");
  return {type, bits & lowBits(ir::bitsOf(type.stored())), std::move(place)};
}

Value fetch(const Scope& scope, const Source* source, const Place& place) {
  const Value value = fetch(scope, typeOf(source), place);
  return value.type.isCompound() ? value : fromBits(scope, source, value.bits, place);
}

Value fetch(const Scope& scope, Type type, const Place& place) {
  if (type.isCompound()) return {type, 0, place};
  if (type.pointers == 0 && type.source != nullptr && type.source->size > sizeof(u64))
    throw CommandError(fmt::format("values of type {} are not supported: use x", type.name()));
  return {type, scope.load(place, type.bytes()), place};
}

std::optional<Value> findMember(const Scope& scope, const Value& whole, std::string_view name) {
  const std::optional<Source::Member> member = search(whole.type, name);
  if (!member) return std::nullopt;
  if (whole.type.pointers == 0) return read(scope, *whole.place, *member);
  return read(scope, {"", whole.type.space, whole.type.bank, whole.bits}, *member);
}

bool hasMember(Type whole, std::string_view name) { return search(whole, name).has_value(); }

Value elementOf(const Scope& scope, const Value& array, u64 index) {
  const Source* element = array.type.source->target;
  return fetch(scope, element, offsetBy(*array.place, index * typeOf(element).stride()));
}

/// Only the innermost pointer has a space, so any other is generic.
Value addressOf(Type type, const Place& place) {
  if (type.pointers++ == 0) {
    type.space = place.space;
    type.bank = place.bank;
    return {type, place.address};
  }
  if (place.space == ir::Space::Const)
    throw CommandError("the address of a pointer in a constant bank is not supported");
  return {type, place.address + (place.space == ir::Space::Shared  ? kSharedWindow
                                 : place.space == ir::Space::Local ? kLocalWindow
                                                                   : 0)};
}

Value decayed(const Value& value) {
  if (value.type.isArray()) return addressOf(typeOf(value.type.source->target), *value.place);
  if (value.type.isCompound())
    throw CommandError(
        fmt::format("{} is a structure: name one of its members", value.type.name()));
  return value;
}

std::string describe(const Scope& scope, const Value& value, char format) {
  return Describer(scope, format).of(value);
}

}  // namespace margay::tools::debug

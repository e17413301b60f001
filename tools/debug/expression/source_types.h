// Values that have the source's own types: structures, arrays, enumerations and references.
#pragma once

#include "emulator/debug_info/debug_info.h"
#include "tools/debug/expression/expression.h"

namespace margay::tools::debug {

// All of these throw CommandError.

/// A reference is a pointer here.
Type typeOf(const debug_info::Type* source);
/// A variable of this type that holds `bits`. For a reference, what it refers to.
Value fromBits(const Scope& scope, const debug_info::Type* source, u64 bits,
               std::optional<Place> place = std::nullopt);
/// The same, for what is at a place. A structure or an array is not read.
Value fetch(const Scope& scope, const debug_info::Type* source, const Place& place);
Value fetch(const Scope& scope, Type type, const Place& place);

/// Of a structure, or of the one that a pointer points to.
std::optional<Value> findMember(const Scope& scope, const Value& whole, std::string_view name);
/// Whether that would find one.
bool hasMember(Type whole, std::string_view name);
/// Of an array.
Value elementOf(const Scope& scope, const Value& array, u64 index);
Value addressOf(Type type, const Place& place);
/// An array as a pointer to its first element. Anything else but a structure is itself.
Value decayed(const Value& value);

/// As Value::text, with the parts of a structure or an array in braces.
std::string describe(const Scope& scope, const Value& value, char format);

}  // namespace margay::tools::debug

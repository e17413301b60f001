#include "emulator/debug_info/dwarf.h"

#include <algorithm>

namespace margay::debug_info {
namespace {

namespace tag {
constexpr u64 kArray = 0x01, kClass = 0x02, kEnumeration = 0x04, kParameter = 0x05, kBlock = 0x0b,
              kMember = 0x0d, kPointer = 0x0f, kReference = 0x10, kStruct = 0x13,
              kFunctionType = 0x15, kTypedef = 0x16, kUnion = 0x17, kInheritance = 0x1c,
              kInlined = 0x1d, kSubrange = 0x21, kBase = 0x24, kConst = 0x26, kEnumerator = 0x28,
              kFunction = 0x2e, kVariable = 0x34, kVolatile = 0x35, kRestrict = 0x37,
              kUnspecified = 0x3b, kRvalueReference = 0x42;
}

namespace at {
constexpr u64 kLocation = 0x02, kName = 0x03, kByteSize = 0x0b, kBitOffset = 0x0c, kBitSize = 0x0d,
              kLineTable = 0x10, kLow = 0x11, kHigh = 0x12, kConstant = 0x1c, kUpperBound = 0x2f,
              kOrigin = 0x31, kAddressClass = 0x33, kCount = 0x37, kMemberOffset = 0x38,
              kDeclaration = 0x3c, kEncoding = 0x3e, kSpecification = 0x47, kType = 0x49,
              kRanges = 0x55, kCallFile = 0x58, kCallLine = 0x59, kDataBitOffset = 0x6b,
              kLinkageName = 0x6e, kOldLinkageName = 0x2007;
}

namespace op {
constexpr u8 kAddress = 0x03, kPlusConstant = 0x23, kRegister = 0x90, kFrame = 0x91,
             kAtRegister = 0x92, kNothing = 0x96;
}

/// A register's number spells its name in PTX, with the last letter in the low byte.
std::string registerName(u64 number) {
  std::string name;
  for (; number != 0; number >>= 8) name.insert(name.begin(), static_cast<char>(number));
  return name;
}

/// PTX's guide to interoperability numbers the spaces. A symbol tells its own.
ir::Space spaceOf(u64 addressClass) {
  switch (addressClass) {
    case 6: return ir::Space::Local;
    case 7: return ir::Space::Const;
    case 8: return ir::Space::Shared;
    default: return ir::Space::Generic;
  }
}

Type::Kind baseKind(u64 encoding) {
  switch (encoding) {
    case 2: return Type::Kind::Bool;
    case 4: return Type::Kind::Float;
    case 5:
    case 6: return Type::Kind::Signed;
    default: return Type::Kind::Unsigned;
  }
}

std::optional<Type::Kind> kindOf(u64 entry) {
  switch (entry) {
    case tag::kBase: return Type::Kind::Unsigned;
    case tag::kArray: return Type::Kind::Array;
    case tag::kClass:
    case tag::kStruct:
    case tag::kUnion: return Type::Kind::Struct;
    case tag::kEnumeration: return Type::Kind::Enum;
    case tag::kPointer: return Type::Kind::Pointer;
    case tag::kReference:
    case tag::kRvalueReference: return Type::Kind::Reference;
    case tag::kTypedef:
    case tag::kConst:
    case tag::kVolatile:
    case tag::kRestrict: return Type::Kind::Alias;
    case tag::kFunctionType:
    case tag::kUnspecified: return Type::Kind::Void;
    default: return std::nullopt;
  }
}

class Translator {
 public:
  Translator(const Sections& sections, const Unit& unit, const FileNames& files, Info& info)
      : sections_(sections),
        unit_(unit),
        files_(files),
        info_(info),
        types_(unit.entries.size()),
        scopes_(unit.entries.size(), ir::kNone) {}

  void run() {
    for (size_t index = 0; index < unit_.entries.size(); ++index) {
      if (const std::optional<Type::Kind> kind = kindOf(unit_.entries[index].tag))
        types_[index] = &info_.types.emplace_back(Type{*kind});
    }
    std::vector<Type*> lastAxis(types_.size());
    for (u32 index = 0; index < unit_.entries.size(); ++index) {
      const Entry& entry = unit_.entries[index];
      Type* owner = entry.parent != ir::kNone ? types_[entry.parent] : nullptr;
      if (types_[index] != nullptr) describe(entry, *types_[index]);
      if (owner != nullptr) addPart(entry, *owner, lastAxis[entry.parent]);
      if (entry.tag == tag::kVariable || entry.tag == tag::kParameter) addVariable(entry);
      if (entry.tag == tag::kFunction || entry.tag == tag::kInlined || entry.tag == tag::kBlock)
        addScope(index);
    }
    for (const Type* type : types_) {
      for (u32 depth = 0; type != nullptr; type = type->target) {
        if (++depth > kMaxNesting) failDamaged(".debug_info", "a type is defined by itself");
      }
    }
  }

 private:
  /// A copy of a function or of its variable leaves some attributes to the original.
  const Attribute* inherited(const Entry* entry, u64 name) const {
    for (u32 hops = 0; hops < 4; ++hops) {
      if (const Attribute* own = entry->find(name)) return own;
      const Attribute* link =
          entry->find(entry->find(at::kOrigin) ? at::kOrigin : at::kSpecification);
      const u32 index = link != nullptr ? unit_.indexAt(link->number) : ir::kNone;
      if (index == ir::kNone) break;
      entry = &unit_.entries[index];
    }
    return nullptr;
  }

  u64 number(const Entry& entry, u64 name) const {
    const Attribute* found = inherited(&entry, name);
    return found != nullptr ? found->number : 0;
  }
  std::string text(const Entry& entry, u64 name) const {
    const Attribute* found = inherited(&entry, name);
    return std::string(found != nullptr ? found->text : "");
  }
  const Type* typeOf(const Entry& entry) const {
    const u32 index = unit_.indexAt(number(entry, at::kType));
    return index != ir::kNone ? types_[index] : nullptr;
  }

  void describe(const Entry& entry, Type& type) const {
    if (entry.tag == tag::kBase) type.kind = baseKind(number(entry, at::kEncoding));
    type.name = text(entry, at::kName);
    type.size = type.kind == Type::Kind::Array ? 0 : number(entry, at::kByteSize);
    if (type.kind != Type::Kind::Void) type.target = typeOf(entry);
  }

  /// An array with several axes becomes an array of arrays. `lastAxis` is the innermost so far.
  void addPart(const Entry& entry, Type& owner, Type*& lastAxis) {
    if (entry.tag == tag::kSubrange && owner.kind == Type::Kind::Array) {
      Type* axis = &owner;
      if (lastAxis != nullptr) {
        axis =
            &info_.types.emplace_back(Type{.kind = Type::Kind::Array, .target = lastAxis->target});
        lastAxis->target = axis;
      }
      axis->size = entry.find(at::kUpperBound) != nullptr ? number(entry, at::kUpperBound) + 1
                                                          : number(entry, at::kCount);
      lastAxis = axis;
    } else if (entry.tag == tag::kEnumerator) {
      owner.enumerators.emplace(number(entry, at::kConstant), text(entry, at::kName));
    } else if ((entry.tag == tag::kMember || entry.tag == tag::kInheritance) &&
               entry.find(at::kDeclaration) == nullptr) {
      owner.members.push_back(memberOf(entry));
    }
  }

  Type::Member memberOf(const Entry& entry) const {
    Type::Member member{text(entry, at::kName), typeOf(entry), number(entry, at::kMemberOffset)};
    // nvcc describes a base class as a member with a name of this form.
    if (member.name.starts_with("__b_")) member.name.clear();
    if (const Attribute* offset = entry.find(at::kMemberOffset); offset && offset->block)
      member.offset = Cursor(*offset->block, ".debug_info").skip(1).readUleb128();
    member.bits = static_cast<u32>(std::min<u64>(number(entry, at::kBitSize), 64));
    if (member.bits == 0) return member;
    // The older attribute counts from the top of the field's word.
    const u64 first =
        entry.find(at::kDataBitOffset) != nullptr
            ? number(entry, at::kDataBitOffset)
            : number(entry, at::kByteSize) * 8 - number(entry, at::kBitOffset) - member.bits;
    member.offset += first / 8;
    member.firstBit = static_cast<u32>(first % 8);
    return member;
  }

  Location locationOf(const Section& section, std::span<const std::byte> expression) const try {
    using Kind = Location::Kind;
    Cursor cursor(expression, "a location");
    Location location;
    const auto first = cursor.read<u8>();
    if (first == op::kAddress) {
      const auto [value, symbol] = section.read(cursor, unit_.pointerBytes);
      location = {symbol.empty() ? Kind::AtAddress : Kind::AtSymbol, std::string(symbol),
                  static_cast<s64>(value)};
    } else if (first == op::kFrame) {
      location = {Kind::AtFrame, "", cursor.readSleb128()};
    } else if (first == op::kRegister) {
      location = {Kind::Register, registerName(cursor.readUleb128())};
    } else if (first == op::kAtRegister) {
      location = {Kind::AtRegister, registerName(cursor.readUleb128()), cursor.readSleb128()};
    }
    while (!cursor.atEnd()) {
      const auto next = cursor.read<u8>();
      if (next == op::kNothing) continue;
      if (next != op::kPlusConstant || location.kind == Kind::Register) return {};
      location.offset = static_cast<s64>(static_cast<u64>(location.offset) + cursor.readUleb128());
    }
    return location;
  } catch (const CodeError&) {
    return {};
  }

  /// Calls `visit(begin, end, cursor)` for each range of a list.
  template <class Visit>
  void forEachRange(const Section& section, std::string_view name, u64 offset, Visit visit) {
    for (Cursor cursor = Cursor(section.bytes, name).skip(offset);;) {
      const Address begin = section.read(cursor, unit_.pointerBytes).value;
      const Address end = section.read(cursor, unit_.pointerBytes).value;
      if (begin == 0 && end == 0) return;
      // Lists are not shared, so there are fewer ranges than bytes.
      if (++ranges_ > sections_.locations.bytes.size() + sections_.ranges.bytes.size())
        cursor.fail("its lists overlap");
      visit(begin, end, cursor);
    }
  }

  void addVariable(const Entry& entry) {
    SourceVariable variable{text(entry, at::kName), typeOf(entry), entry.tag == tag::kParameter,
                            spaceOf(number(entry, at::kAddressClass))};
    const Attribute* where = entry.find(at::kLocation);
    if (where != nullptr && where->block) {
      variable.locations = {locationOf(sections_.info, *where->block)};
    } else if (where != nullptr) {
      forEachRange(sections_.locations, ".debug_loc", where->number,
                   [&](Address begin, Address end, Cursor& cursor) {
                     Location& next = variable.locations.emplace_back(
                         locationOf(sections_.locations, cursor.take(cursor.read<u16>())));
                     next.begin = begin;
                     next.end = end;
                   });
    } else if (const Attribute* value = inherited(&entry, at::kConstant)) {
      Location constant{Location::Kind::Constant, "", static_cast<s64>(value->number)};
      if (value->block && !value->block->empty())
        std::memcpy(&constant.offset, value->block->data(),
                    std::min(value->block->size(), sizeof(s64)));
      variable.locations = {constant};
    }
    if (variable.name.empty() || entry.parent == ir::kNone) return;
    info_.hasVariables = true;
    if (const u32 scope = scopes_[entry.parent]; scope != ir::kNone) {
      info_.scopes[scope].variables.push_back(std::move(variable));
    } else if (!variable.locations.empty() && !variable.isParameter) {
      info_.globals.push_back(std::move(variable));
    }
  }

  void addScope(u32 index) {
    const Entry& entry = unit_.entries[index];
    Scope scope{.parent = entry.parent != ir::kNone ? scopes_[entry.parent] : ir::kNone};
    if (entry.tag == tag::kFunction) scope = {Scope::Kind::Function};
    if (entry.tag == tag::kInlined) {
      scope.kind = Scope::Kind::Inlined;
      for (const u64 name : {at::kLinkageName, at::kOldLinkageName, at::kName}) {
        if (scope.name.empty()) scope.name = text(entry, name);
      }
      scope.callFile =
          files_(number(unit_.entries[0], at::kLineTable), number(entry, at::kCallFile));
      scope.callLine = static_cast<u32>(number(entry, at::kCallLine));
    }
    const u32 id = scopes_[index] = static_cast<u32>(info_.scopes.size());
    info_.scopes.push_back(std::move(scope));
    const Attribute *low = entry.find(at::kLow), *high = entry.find(at::kHigh);
    if (low != nullptr && high != nullptr)
      info_.cover(low->number, high->number + (high->isAddress ? 0 : low->number), id);
    if (const Attribute* list = entry.find(at::kRanges)) {
      forEachRange(sections_.ranges, ".debug_ranges", list->number,
                   [&](Address begin, Address end, Cursor&) { info_.cover(begin, end, id); });
    }
  }

  const Sections& sections_;
  const Unit& unit_;
  const FileNames& files_;
  Info& info_;
  // By entry.
  std::vector<Type*> types_;
  std::vector<u32> scopes_;
  size_t ranges_ = 0;
};

}  // namespace

void addDwarf(const Sections& sections, const FileNames& files, Info& info) {
  for (const Unit& unit : readUnits(sections)) Translator(sections, unit, files, info).run();
}

}  // namespace margay::debug_info

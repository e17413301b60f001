// What a module records of its source: functions that were inlined, and with -G its variables.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "emulator/module.h"

namespace margay::debug_info {

/// A place in a module's code: a line of PTX, or a cubin's section and an offset in it.
using Address = u64;

constexpr Address addressIn(u32 section, u64 offset) { return (u64{section} << 32) + offset; }

struct Type {
  enum class Kind : u8 {
    Void,
    Signed,
    Unsigned,
    Float,
    Bool,
    Enum,
    Pointer,
    Reference,
    Array,
    Struct,
    Alias,  ///< A typedef or a qualifier.
  };

  /// A base class or an anonymous union has no name.
  struct Member {
    std::string name;
    const Type* type = nullptr;
    u64 offset = 0;
    u32 firstBit = 0, bits = 0;  ///< Of a bit-field.
  };

  Kind kind = Kind::Void;
  std::string name;
  u64 size = 0;                  ///< For an array, its number of elements.
  const Type* target = nullptr;  ///< Null is void. Following these always comes to an end.
  std::vector<Member> members;
  std::map<s64, std::string> enumerators;
};

struct Location {
  enum class Kind : u8 {
    Unsupported,
    Register,    ///< The PTX register `name`.
    AtRegister,  ///< `offset` from the address in it.
    AtSymbol,
    AtFrame,  ///< `offset` from the stack pointer as it was when the function was called.
    AtAddress,
    Constant,
  };

  Kind kind = Kind::Unsupported;
  std::string name;
  s64 offset = 0;
  Address begin = 0, end = ~Address{0};  ///< The code in which it holds.
};

struct SourceVariable {
  std::string name;
  const Type* type = nullptr;
  bool isParameter = false;
  ir::Space space = ir::Space::Generic;  ///< Const is the bank of parameters.
  std::vector<Location> locations;
};

/// A function, an inlined copy of one, or a block. A parent comes before its children.
struct Scope {
  enum class Kind : u8 { Function, Inlined, Block };

  Kind kind = Kind::Block;
  u32 parent = ir::kNone;
  // Of an inlined copy: the function's mangled name, and where it was called.
  std::string name, callFile;
  u32 callLine = 0;
  std::vector<SourceVariable> variables;
};

/// Where machine code keeps one word of a PTX register, after `begin` has run and up to `end`.
struct Binding {
  enum class File : u8 { Predicate = 2, Half = 4, Word = 5, Stack = 7, Uniform = 11 };

  Address begin = 0, end = 0;
  u32 word = 0;
  File file = File::Word;
  u32 number = 0;
};

struct Info {
  /// The innermost, or ir::kNone.
  u32 scopeAt(Address address) const;
  /// Makes `scope` the innermost from `begin` up to `end`.
  void cover(Address begin, Address end, u32 scope);

  std::deque<Type> types;
  std::vector<Scope> scopes;
  std::map<Address, u32> innermost;  ///< Each holds until the next.
  std::vector<SourceVariable> globals;
  std::multimap<std::string, Binding, std::less<>> bindings;
  bool hasVariables = false;
};

/// What differs between the kernels of a module.
struct KernelInfo {
  std::shared_ptr<const Info> info;
  std::string damage;                     ///< Why `info` is empty, if it could not be read.
  std::map<std::string, Address> starts;  ///< What a position in each function counts from.
  std::vector<Constant> shared;           ///< The shared variables whose names are known.
  std::optional<u32> parameterBase;       ///< In machine code's bank 0.
  u32 frameBytes = 0;                     ///< Of the kernel itself, in machine code.
};

/// What a Module also is, if it can have such records. Any thread may call it.
class Source {
 public:
  /// For a kernel that can be lowered.
  virtual KernelInfo describe(std::string_view kernel, const Placement& placement) const = 0;

 protected:
  ~Source() = default;
};

/// Reads a module's records when they are first asked for.
class LazyInfo {
 public:
  template <class Read>
  KernelInfo get(Read read) const {
    std::call_once(once_, [&] {
      try {
        auto info = std::make_shared<Info>();
        read(*info);
        shared_.info = std::move(info);
      } catch (const CodeError& error) {
        shared_ = {std::make_shared<Info>(), error.what()};
      }
    });
    return shared_;
  }

 private:
  mutable std::once_flag once_;
  mutable KernelInfo shared_;
};

}  // namespace margay::debug_info

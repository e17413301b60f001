// Appends instructions and blocks to a Body.
#pragma once

#include <initializer_list>
#include <span>
#include <utility>

#include "emulator/ir/program.h"
#include "emulator/ir/signature.h"

namespace margay::ir {

class Builder {
 public:
  /// Starts at the end of block 0, which is made if the body is empty.
  explicit Builder(Body& body);

  Body& body() { return body_; }
  void setOrigin(OriginId origin) { origin_ = origin; }

  /// A new register; a temporary if it has no name.
  Operand reg(RegClass cls, std::string name = {});

  void emit(Op op, const Mods& mods, std::vector<Operand> dsts, std::vector<Operand> srcs);
  /// Emits an op whose one result goes to a new temporary, and returns that.
  Operand value(Op op, const Mods& mods, std::initializer_list<Operand> srcs);
  Operand value(Op op, Type type, std::initializer_list<Operand> srcs) {
    return value(op, Mods{.type = type}, srcs);
  }
  /// Copies `src`. ir::simplify removes the copy where the op before it can write `dst` itself.
  void assign(Operand dst, Operand src);

  Operand compare(Compare how, Type type, Operand a, Operand b);
  Operand select(Operand condition, Operand ifTrue, Operand ifFalse);
  Operand extend(Type to, Type from, Operand a);
  Operand logicalNot(Operand predicate);
  /// `axis` counts from the x of a vector.
  Operand special(Special which, u32 axis = 0);

  /// A new block, which exits until it is given another ending.
  BlockId newBlock();
  BlockId block() const { return block_; }
  void moveTo(BlockId block) { block_ = block; }

  // Each of these ends the current block; move to another before emitting more.
  void jump(BlockId target);
  void branch(Operand condition, BlockId ifTrue, BlockId ifFalse);
  void exit();
  void ret();
  void trap(TrapKind kind);
  /// Jumps to the case whose key equals `key`, or to `otherwise`. Keys are distinct.
  void dispatch(Operand key, std::vector<std::pair<u64, BlockId>> cases, BlockId otherwise);

 private:
  void search(Operand key, std::span<const std::pair<u64, BlockId>> cases, BlockId otherwise);
  void end(Terminator::Kind kind, Operand condition = {}, BlockId first = kNone,
           BlockId second = kNone);

  Body& body_;
  BlockId block_ = 0;
  OriginId origin_ = kNone;
};

}  // namespace margay::ir

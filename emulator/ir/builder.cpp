#include "emulator/ir/builder.h"

#include <algorithm>

namespace margay::ir {

Builder::Builder(Body& body) : body_(body) {
  if (body_.blocks.empty()) newBlock();
}

Operand Builder::reg(RegClass cls, std::string name) {
  body_.registers.push_back({cls, std::move(name)});
  return Operand::reg(cls, static_cast<RegId>(body_.registers.size() - 1));
}

void Builder::emit(Op op, const Mods& mods, std::vector<Operand> dsts, std::vector<Operand> srcs) {
  body_.blocks[block_].insts.push_back({op, mods, std::move(dsts), std::move(srcs), origin_});
}

Operand Builder::value(Op op, const Mods& mods, std::initializer_list<Operand> srcs) {
  const Operand result = reg(resultClass(op, mods));
  emit(op, mods, {result}, srcs);
  return result;
}

void Builder::assign(Operand dst, Operand src) {
  emit(Op::Mov, {.type = typeOf(dst.cls)}, {dst}, {src});
}

Operand Builder::compare(Compare how, Type type, Operand a, Operand b) {
  return value(Op::Compare, {.type = type, .compare = how}, {a, b});
}

Operand Builder::select(Operand condition, Operand ifTrue, Operand ifFalse) {
  return value(Op::Select, typeOf(ifTrue.cls), {condition, ifTrue, ifFalse});
}

Operand Builder::extend(Type to, Type from, Operand a) {
  return value(Op::Extend, {.type = to, .from = from}, {a});
}

Operand Builder::logicalNot(Operand predicate) {
  return value(Op::Xor, Type::Pred, {predicate, immPred(true)});
}

Operand Builder::special(Special which, u32 axis) {
  const Type type = which >= Special::GridId ? Type::U64 : Type::U32;
  return value(Op::Special, {.type = type, .aux = static_cast<u32>(which) + axis}, {});
}

BlockId Builder::newBlock() {
  body_.blocks.emplace_back();
  return static_cast<BlockId>(body_.blocks.size() - 1);
}

void Builder::end(Terminator::Kind kind, Operand condition, BlockId first, BlockId second) {
  body_.blocks[block_].end = {kind, condition, {first, second}, origin_};
}

void Builder::jump(BlockId target) { end(Terminator::Kind::Jump, {}, target); }

void Builder::branch(Operand condition, BlockId ifTrue, BlockId ifFalse) {
  end(Terminator::Kind::Branch, condition, ifTrue, ifFalse);
}

void Builder::exit() { end(Terminator::Kind::Exit); }

void Builder::ret() { end(Terminator::Kind::Return); }

void Builder::trap(TrapKind kind) {
  emit(Op::Trap, {.aux = static_cast<u32>(kind)}, {}, {});
  exit();
}

void Builder::dispatch(Operand key, std::vector<std::pair<u64, BlockId>> cases, BlockId otherwise) {
  std::sort(cases.begin(), cases.end());
  search(key, cases, otherwise);
}

void Builder::search(Operand key, std::span<const std::pair<u64, BlockId>> cases,
                     BlockId otherwise) {
  if (cases.empty()) return jump(otherwise);
  const size_t half = cases.size() / 2;
  const Operand pivot = Operand::imm(key.cls, cases[half].first);
  if (cases.size() == 1) {
    return branch(compare(Compare::Eq, typeOf(key.cls), key, pivot), cases[0].second, otherwise);
  }
  const BlockId below = newBlock(), above = newBlock();
  branch(compare(Compare::Lt, typeOf(key.cls), key, pivot), below, above);
  moveTo(below);
  search(key, cases.first(half), otherwise);
  moveTo(above);
  search(key, cases.subspan(half), otherwise);
}

}  // namespace margay::ir

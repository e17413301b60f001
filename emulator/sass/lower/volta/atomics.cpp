// Atomics and reductions. Whatever its order and scope, each is a locked instruction on x86.
#include "emulator/sass/lower/volta/atomics.h"

#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

using ir::AtomicOp;
using ir::Space;
using Values = std::vector<ir::Operand>;

/// Returns the values that were in memory, if `returnsOld`.
Values update(Context& context, const ir::Mods& mods, const Address& address,
              const Values& operands, u32 count, bool returnsOld) {
  if (count == 1 || classOf(mods.type) != ir::RegClass::B64)
    return updateElements(context.builder(), mods, address, operands, count, returnsOld);
  Values sources{address.base, address.offset};
  sources.insert(sources.end(), operands.begin(), operands.end());
  return context.emit(ir::Op::Atomic, mods, sources, count, ir::RegClass::B64);
}

/// The predicate says that the memory did the operation. Where a GPU's would not, as for a float in
/// shared memory, the compiler falls back on a loop; here it always does.
///
/// .CAST stores if it finds the value expected and gives whether it did, in either result.
/// .POPC.INC has no operand and adds one.
template <Space kSpace, bool kHasResult>
void lowerAtomic(Context& context) {
  if (kSpace == Space::Shared && context.take("ARRIVE")) {
    context.require("64");
    const Operand& state = context.next();
    return context.write(state, arriveAtAmpereBarrier(context, nextAddress(context, kSpace)));
  }
  const bool reports = context.take("CAST"), counts = context.take("POPC");
  if (reports) context.take("SPIN");
  if (counts) context.require("INC");
  const AtomicOp op = reports  ? AtomicOp::Cas
                      : counts ? AtomicOp::Add
                               : context.require(kAtomicOperations);
  const bool flushes = context.has("FTZ");
  const AtomicData data = takeAtomicData(context);
  const ir::Ordering ordering{ir::MemoryOrder::Relaxed, takeOrdering(context).scope};
  const Operand done = context.nextPredicate();
  const bool hasRegister = kHasResult && context.peek().kind != OperandKind::Memory;
  const Operand result = hasRegister ? context.next() : Operand{.number = kZeroRegister};
  const Address address = nextAddress(context, kSpace);
  if (kSpace != Space::Shared) context.take("E");

  const Type plain = typeOf(classOf(data.type));
  Values operands{ir::imm32(1)};
  if (!counts) operands = context.readVector(context.next(), plain, data.count);
  if (op == AtomicOp::Cas) {
    for (const ir::Operand value : context.readVector(context.next(), plain, data.count))
      operands.push_back(value);
  }
  if (data.count > 1 && op != AtomicOp::Cas && op != AtomicOp::Exchange && !isFloat(data.type))
    context.fail("128 bits can only be exchanged");
  const ir::Mods mods{.type = data.type,
                      .space = kSpace,
                      .ordering = ordering,
                      .flags = data.type == Type::F32 && !flushes ? ir::kNoFlush : u16{0},
                      .aux = static_cast<u32>(op)};
  const Values old =
      update(context, mods, address, operands, data.count, reports || !isDiscarded(result));
  Expr succeeded = context.constant(Type::Pred, 1);
  if (reports) {
    for (u32 i = 0; i < data.count; ++i)
      succeeded = succeeded & equal(context.expr(plain, old[i]), operands[i]);
    context.write(result, succeeded.select(context.constant(plain, 1), 0));
  } else {
    context.writeVector(result, old);
  }
  context.write(done, hasRegister ? succeeded.like(1) : succeeded);
}

constexpr Opcode kOpcodes[] = {
    {"ATOM", lowerAtomic<Space::Generic, true>}, {"ATOMG", lowerAtomic<Space::Global, true>},
    {"ATOMS", lowerAtomic<Space::Shared, true>}, {"RED", lowerAtomic<Space::Generic, false>},
    {"REDG", lowerAtomic<Space::Global, false>},
};

}  // namespace

AtomicOp takeReduction(Context& context) {
  const AtomicOp op = context.require(kAtomicOperations);
  if (op == AtomicOp::Cas || op == AtomicOp::Exchange) context.fail("a reduction cannot exchange");
  return op;
}

AtomicData takeAtomicData(Context& context) {
  static constexpr Choice<AtomicData> kTypes[] = {
      {"32", {Type::U32}},          {"U32", {Type::U32}},       {"S32", {Type::S32}},
      {"64", {Type::U64}},          {"U64", {Type::U64}},       {"S64", {Type::S64}},
      {"128", {Type::U64, 2}},      {"F32", {Type::F32}},       {"F32x2", {Type::F32, 2}},
      {"F32x4", {Type::F32, 4}},    {"F64", {Type::F64}},       {"F16", {Type::F16}},
      {"BF16", {Type::BF16}},       {"F16x2", {Type::F16x2}},   {"F16x4", {Type::F16x2, 2}},
      {"F16x8", {Type::F16x2, 4}},  {"BF16x2", {Type::BF16x2}}, {"BF16x4", {Type::BF16x2, 2}},
      {"BF16x8", {Type::BF16x2, 4}}};
  const AtomicData data = context.take(kTypes).value_or(AtomicData{});
  if (isFloat(data.type)) context.take("RN");
  if (data.type == Type::F32) context.take("FTZ");
  return data;
}

/// The low word is 2^30 less the barrier's count. The high one is the phase, above 2^31 less the
/// arrivals that it awaits, so the last arrival carries into the phase.
Expr arriveAtAmpereBarrier(Context& context, Address barrier) {
  const ir::Mods add{.type = Type::U64,
                     .space = Space::Shared,
                     .ordering = {ir::MemoryOrder::Release},
                     .aux = static_cast<u32>(AtomicOp::Add)};
  const Expr one = context.constant(Type::U64, u64{1} << 32);
  const Expr old = one.like(update(context, add, barrier, {one.operand()}, 1, true)[0]);
  const Expr last = equal((highWord(old) + 1) & lowBits(31), 0);
  update(context, add, barrier, {last.select((old + (1U << 30)) << 32, 0).operand()}, 1, false);
  context.emit(ir::Op::YieldPoint, {.aux = static_cast<u32>(ir::YieldReason::NewPhase)},
               {last.operand()});
  return old;
}

std::span<const Opcode> atomicOpcodes() { return kOpcodes; }

}  // namespace margay::sass

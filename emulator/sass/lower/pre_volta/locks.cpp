// The locked loads and unlocking stores from which Fermi and Kepler build shared-memory atomics.
//
// No lock is kept. Of the lanes that name one address, only the first is told that it has the lock,
// and a block's other warps run only when this one loops or waits, which it does after the store.
#include "emulator/sass/lower/address.h"
#include "emulator/sass/lower/pre_volta/opcodes.h"

namespace margay::sass::pre_volta {
namespace {

using ir::Op;
using ir::Space;

template <Space kSpace>
void lowerLockedLoad(Context& context) {
  const DataSize size = takeDataSize(context);
  const Operand &locked = context.next(), &result = context.next();
  const Address address = nextAddress(context, kSpace);
  const Type type = typeOf(address.base.cls);
  const ir::Operand active = context.builder().value(Op::ActiveMask, Type::U32, {});
  const Expr rivals = context.expr(
      Type::U32, context.emit(Op::Match, {.type = type}, {active, address.base}, 1)[0]);
  const Expr first = rivals.apply(Op::Brev).apply(Op::Clz);
  context.write(locked, equal(first, context.builder().special(ir::Special::LaneId)));
  context.writeVector(
      result,
      context.emit(Op::Load,
                   {.type = size.type, .space = kSpace, .ordering = {ir::MemoryOrder::Relaxed}},
                   {address.base, address.offset}, size.count));
}

/// Kepler's says whether the lock was still held, and it always is.
template <Space kSpace>
void lowerUnlockingStore(Context& context) {
  const DataSize size = takeDataSize(context);
  context.write(context.nextPredicate(), context.constant(Type::Pred, 1));
  const Address address = nextAddress(context, kSpace);
  std::vector<ir::Operand> sources = context.readVector(context.next(), Type::U32, size.count);
  sources.insert(sources.begin(), {address.base, address.offset});
  context.emit(Op::Store,
               {.type = size.type, .space = kSpace, .ordering = {ir::MemoryOrder::Relaxed}},
               std::move(sources));
}

constexpr Opcode kOpcodes[] = {
    {"LDSLK", lowerLockedLoad<Space::Shared>},      {"LDLK", lowerLockedLoad<Space::Generic>},
    {"STSUL", lowerUnlockingStore<Space::Shared>},  {"STUL", lowerUnlockingStore<Space::Generic>},
    {"STSCUL", lowerUnlockingStore<Space::Shared>},
};

}  // namespace

std::span<const Opcode> lockOpcodes() { return kOpcodes; }

}  // namespace margay::sass::pre_volta

// Loads and stores, the query of an address's space, and the control of caches.
#include <algorithm>
#include <bit>
#include <iterator>

#include "emulator/base/address_map.h"
#include "emulator/sass/lower/address.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/warp.h"

namespace margay::sass {
namespace {

using ir::Op;
using ir::Space;

struct AccessForm {
  ir::Mods mods;
  u32 count;
};

/// The words of a strong access are joined, so that 64 bits cannot tear.
AccessForm takeAccess(Context& context, Space space) {
  const DataSize size = takeDataSize(context);
  const ir::Ordering ordering = takeOrdering(context);
  const bool joined = ordering.isStrong() && size.count > 1;
  return {{.type = joined ? Type::U64 : size.type, .space = space, .ordering = ordering},
          joined ? size.count / 2 : size.count};
}

/// The registers that hold the data of a plain access, or of half of a 256-bit one.
struct Run {
  Operand first;
  u32 count = 0;
};

/// A 256-bit access may end in a mask of the words that it touches. Each half then has only those
/// words in its run. Returns a bit for each element, if there is such a mask.
std::optional<u32> takeMask(Context& context, AccessForm& access, std::span<Run> runs) {
  for (Run& run : runs) run.count = access.count / static_cast<u32>(runs.size());
  if (runs.size() == 1 || context.operandsLeft() == 0 ||
      context.peek().kind != OperandKind::Integer)
    return std::nullopt;
  u32 mask = static_cast<u32>(context.nextImmediate()) & 0xff;
  if (access.mods.type == Type::U64 && ((mask ^ mask >> 1) & 0x55) == 0) {
    mask = (mask & 1) | (mask >> 1 & 2) | (mask >> 2 & 4) | (mask >> 3 & 8);
  } else {
    access = {access.mods, 8};
    access.mods.type = Type::U32;
  }
  runs[1].count = static_cast<u32>(std::popcount(mask >> access.count / 2));
  runs[0].count = static_cast<u32>(std::popcount(mask)) - runs[1].count;
  return mask;
}

std::vector<Run> nextRuns(Context& context, const AccessForm& access) {
  std::vector<Run> runs{{context.next()}};
  if (access.count * bitsOf(access.mods.type) > 128) runs.push_back({context.next()});
  return runs;
}

template <Space kSpace>
void lowerLoad(Context& context) {
  context.ignore({"U"});
  AccessForm access = takeAccess(context, kSpace);
  context.skipPredicate();
  std::vector<Run> runs = nextRuns(context, access);
  std::ranges::reverse(runs);  // Unlike a store, it names the upper half first.
  const Address address = nextAddress(context, kSpace);
  if (kSpace == Space::Global || kSpace == Space::Generic) context.take("E");
  const std::optional<u32> mask = takeMask(context, access, runs);

  ir::Builder& builder = context.builder();
  const ir::RegClass cls = classOf(access.mods.type);
  std::vector<ir::Operand> values(mask ? runs[0].count + runs[1].count : access.count);
  for (ir::Operand& value : values) value = builder.reg(cls);
  const auto load = [&] {
    mask ? accessElements(builder, Op::Load, access.mods, address, *mask, values)
         : builder.emit(Op::Load, access.mods, values, {address.base, address.offset});
  };
  // A predicate after the address turns the load off, which then gives zeros.
  if (const Expr enabled = context.read(context.nextPredicate(), Type::Pred); enabled.is(1)) {
    load();
  } else {
    for (const ir::Operand& value : values) builder.assign(value, ir::Operand::imm(cls, 0));
    ir::recipes::emitIf(builder, enabled.operand(), load);
  }
  std::span<const ir::Operand> left = values;
  for (const Run& run : runs) {
    context.writeVector(run.first, left.first(run.count));
    left = left.subspan(run.count);
  }
}

template <Space kSpace>
void lowerStore(Context& context) {
  AccessForm access = takeAccess(context, kSpace);
  const Address address = nextAddress(context, kSpace);
  if (kSpace == Space::Global || kSpace == Space::Generic) context.take("E");
  std::vector<Run> runs = nextRuns(context, access);
  const std::optional<u32> mask = takeMask(context, access, runs);
  std::vector<ir::Operand> sources;
  for (const Run& run : runs) {
    std::ranges::copy(context.readVector(run.first, typeOf(classOf(access.mods.type)), run.count),
                      std::back_inserter(sources));
  }
  if (mask)
    return accessElements(context.builder(), Op::Store, access.mods, address, *mask, sources);
  sources.insert(sources.begin(), {address.base, address.offset});
  context.emit(Op::Store, access.mods, std::move(sources));
}

/// A store or an addition that the warp makes once, and that releases what came before it.
template <Op kOp>
void lowerUniformRelease(Context& context) {
  if (kOp == Op::Atomic) context.require("ADD");
  const DataSize size = context.take("S32") ? DataSize{} : takeDataSize(context);
  const ir::Mods mods{.type = size.count == 2 ? Type::U64 : size.type,
                      .space = Space::Global,
                      .ordering = {ir::MemoryOrder::Release, takeOrdering(context).scope},
                      .aux = kOp == Op::Atomic ? static_cast<u32>(ir::AtomicOp::Add) : 0};
  const Address address = nextAddress(context, Space::Global);
  context.require("E");
  const ir::Operand value = context.source(typeOf(classOf(mods.type))).operand();
  ir::recipes::emitIf(context.builder(), isIssuingLane(context).operand(), [&] {
    context.emit(kOp, mods, {address.base, address.offset, value});
  });
}

/// It needs the address of a multicast object, and none can be made.
void lowerMulticastLoad(Context& context) {
  for (const std::string_view modifier : context.instruction().modifiers) context.take(modifier);
  while (context.operandsLeft() != 0) context.next();
  context.emit(Op::Trap, {.aux = static_cast<u32>(ir::TrapKind::NotMulticast)}, {});
}

/// Whether a generic address is global, local, in the block's own shared memory, or in the
/// cluster's.
void lowerSpaceQuery(Context& context) {
  const Operand holds = context.nextPredicate();
  if (!isDiscarded(context.next())) context.fail("its register result is not supported");
  const Address address = nextAddress(context, Space::Global);
  context.require("E");
  const Expr whole = context.expr(Type::U64, address.base) + address.offset;
  const auto within = [&](DevicePtr window) { return equal(highWord(whole), window >> 32); };
  const Expr shared = within(kSharedWindow), local = within(kLocalWindow);
  if (context.take("G")) return context.write(holds, ~(shared | local));
  if (context.take("L")) return context.write(holds, local);
  if (context.take("D")) return context.write(holds, shared);
  context.require("S");
  const Expr rank = lowWord(whole) >> kClusterRankShift;
  context.write(holds, shared & equal(rank, context.kernel().clusterRank()));
}

/// The host's caches are coherent, and a prefetch never faults.
void lowerCacheControl(Context& context) {
  context.ignore({"E", "C", "U", "I", "PF1", "PF2", "WB", "IV", "RS", "PML2", "RML2", "DML2",
                  "IVALL", "IVALLP", "WBALL", "WBALLP", "LDCU", "DEEP"});
  if (context.operandsLeft() != 0 && context.peek().kind == OperandKind::Memory) context.next();
}

constexpr Opcode kOpcodes[] = {
    {"LD", lowerLoad<Space::Generic>},
    {"ST", lowerStore<Space::Generic>},
    {"LDG", lowerLoad<Space::Global>},
    {"STG", lowerStore<Space::Global>},
    {"LDS", lowerLoad<Space::Shared>},
    {"STS", lowerStore<Space::Shared>},
    {"LDL", lowerLoad<Space::Local>},
    {"STL", lowerStore<Space::Local>},
    {"QSPC", lowerSpaceQuery},
    {"CCTL", lowerCacheControl},
    {"CCTLL", lowerCacheControl},
    {"USTGR", lowerUniformRelease<Op::Store>},
    {"UREDGR", lowerUniformRelease<Op::Atomic>},
    {"LDGMC", lowerMulticastLoad},
};

}  // namespace

std::span<const Opcode> memoryOpcodes() { return kOpcodes; }

}  // namespace margay::sass

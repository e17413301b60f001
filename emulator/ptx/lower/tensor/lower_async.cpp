// Asynchronous copies, stores and reductions. Each is done at once, which is one of the timings
// that a GPU may have, so the instructions that group them and wait for them are only annotations.
#include <fmt/core.h>

#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/matrix_operands.h"
#include "emulator/ptx/lower/tensor/shared_address.h"
#include "emulator/ptx/lower/tensor/tensor_maps.h"

namespace margay::ptx {
namespace {

namespace recipes = ir::recipes;
using ir::AtomicOp;
using ir::imm32;
using ir::Op;
using recipes::kBulkPiece;

constexpr std::string_view kSignalsBarrier = "mbarrier::complete_tx::bytes";
constexpr SpaceQualifier kGlobal{Space::Global}, kShared{Space::Shared};

/// Returns false if the instruction neither commits a group nor waits for one.
bool lowerGroupOperation(Context& context, bool bulk) {
  ir::Mods mods{.flags = bulk ? ir::kBulk : u16{0}};
  if (context.take("commit_group")) {
    context.builder().emit(Op::AsyncCommit, mods, {}, {});
  } else if (context.take("wait_group")) {
    mods.aux = bulk && context.take("read") ? 1 : 0;
    context.builder().emit(Op::AsyncWait, mods, {},
                           {imm32(static_cast<u32>(context.immediate(0)))});
  } else if (!bulk && context.take("wait_all")) {
    context.builder().emit(Op::AsyncWait, mods, {}, {});
  } else {
    return false;
  }
  return true;
}

// ---- cp.async ----

/// Without `.noinc` it adds an arrival to those awaited and then makes it, which changes nothing.
void lowerCopyArrival(Context& context) {
  context.require("arrive");
  context.takeType({Type::B64});
  const Address barrier = readSharedAddress(context, 0, takeOwnShared(context));
  const auto mode = context.take("noinc") ? ir::MBarrierMode::Arrive : ir::MBarrierMode::Read;
  context.builder().emit(Op::AsyncWait, {}, {}, {});
  recipes::updateBarrier(context.builder(), mode, barrier, imm32(1), imm32(0),
                         {ir::MemoryOrder::Release, ir::Scope::Block});
}

/// The bytes to read, from an operand that is their number or else `ignore-src`.
ir::Operand readSourceSize(Context& context, const Operand& operand, u32 bytes) {
  const Symbol* symbol = operand.kind == Operand::Kind::Name
                             ? context.function().findSymbol(operand.name, operand.position)
                             : nullptr;
  if (symbol != nullptr && symbol->declaration->type == Type::Pred)
    return context.builder().select(context.read(operand, Type::Pred), imm32(0), imm32(bytes));
  const ir::Operand size = context.read(operand, Type::U32);
  if (!size.isReg && size.bits > bytes) context.fail(operand, "the source is larger than the copy");
  return size;
}

void lowerThreadCopy(Context& context) {
  const std::string_view cache = context.takeAny({"ca", "cg"});
  if (cache.empty()) context.failMissing("'.ca' or '.cg'");
  if (context.takeAny({"shared", "shared::cta"}).empty()) context.failMissing("'.shared'");
  context.require("global");
  context.takeAny({"L2::64B", "L2::128B", "L2::256B"});
  const Address to = readAddress(context, context.operand(0), kShared);
  const Address from = readAddress(context, context.operand(1), kGlobal);
  const u64 size = context.immediate(2);
  if (size != 16 && (cache == "cg" || (size != 4 && size != 8)))
    context.fail(context.operand(2), "the size must be 16, or with '.ca' 4 or 8");
  const auto bytes = static_cast<u32>(size);
  const bool sized = context.operandCount() > (context.has("L2::cache_hint") ? 4 : 3);
  const ir::Operand present =
      sized ? readSourceSize(context, context.operand(3), bytes) : imm32(bytes);
  takeCachePolicy(context, sized ? 4 : 3);
  recipes::copy(context.builder(), to, from, imm32(bytes), present, bytes);
}

// ---- Reductions ----

struct Reduction {
  AtomicOp op;
  TypeSet sharedTypes;
  TypeSet globalTypes = {};  ///< In addition.
};

constexpr TypeSet kHalves = {Type::F16, Type::BF16};
constexpr Choice<Reduction> kReductions[] = {
    {"add",
     {AtomicOp::Add, {Type::U32, Type::S32, Type::U64}, kHalves | TypeSet{Type::F32, Type::F64}}},
    {"min", {AtomicOp::Min, {Type::U32, Type::S32}, kHalves | TypeSet{Type::U64, Type::S64}}},
    {"max", {AtomicOp::Max, {Type::U32, Type::S32}, kHalves | TypeSet{Type::U64, Type::S64}}},
    {"inc", {AtomicOp::Inc, {Type::U32}}},
    {"dec", {AtomicOp::Dec, {Type::U32}}},
    {"and", {AtomicOp::And, {Type::B32}, {Type::B64}}},
    {"or", {AtomicOp::Or, {Type::B32}, {Type::B64}}},
    {"xor", {AtomicOp::Xor, {Type::B32}, {Type::B64}}},
};

// ---- Bulk operations ----

ir::Operand readBulkSize(Context& context, size_t index) {
  const ir::Operand bytes = context.read(index, Type::U32);
  if (!bytes.isReg && bytes.bits % kBulkPiece != 0)
    context.fail(context.operand(index),
                 fmt::format("the size must be a multiple of {}", kBulkPiece));
  return bytes;
}

/// What bulk copies and reductions share. One into shared memory signals a barrier.
struct Transfer {
  SpaceQualifier toSpace, fromSpace;
  Address to, from;
  ir::Operand bytes;
  std::optional<Address> barrier;
  std::optional<ir::Scope> scope;  ///< Of a relaxed one.
  size_t next = 3;                 ///< The first operand that has not been read.
  std::optional<ir::Operand> ignoredAtEnd;

  explicit Transfer(Context& context) : toSpace(takeSpace(context)), fromSpace(takeSpace(context)) {
    if (context.take("relaxed")) {
      scope = takeScope(context);
      if (!scope) context.failMissing("a scope");
    }
    const bool fromShared = fromSpace.space == Space::Shared && !fromSpace.cluster;
    const bool exists = fromShared
                            ? toSpace.cluster || toSpace.space == Space::Global
                            : fromSpace.space == Space::Global && toSpace.space == Space::Shared;
    if (!exists) context.fail("there is no bulk operation between these state spaces");
    to = readAddress(context, context.operand(0), toSpace);
    from = readAddress(context, context.operand(1), fromSpace);
    bytes = readBulkSize(context, 2);
    context.require(toSpace.space == Space::Global ? "bulk_group" : kSignalsBarrier);
    if (!fromShared && !toSpace.cluster && context.take("ignore_oob")) {
      // Memory begins at the start of a piece, so the first bytes can always be read.
      context.read(next++, Type::U32);
      ignoredAtEnd = context.read(next++, Type::U32);
    }
    if (toSpace.space == Space::Shared)
      barrier = readAddress(context, context.operand(next++), toSpace);
  }
};

void lowerBulkCopy(Context& context) {
  ir::Builder& builder = context.builder();
  const Transfer copy(context);
  if (copy.scope) {
    context.takeType({Type::B128});
  } else {
    context.take("weak");
  }
  const bool fromGlobal = copy.fromSpace.space == Space::Global;
  if (copy.barrier && fromGlobal && copy.toSpace.cluster && context.take("multicast::cluster")) {
    takeCachePolicy(context, 5);
    return recipes::multicast(builder, copy.to, copy.from, copy.bytes, *copy.barrier,
                              context.read(4, Type::B16));
  }
  if (!copy.barrier && context.take("cp_mask")) {
    const size_t last = std::max(context.operandCount() - 1, copy.next);
    takeCachePolicy(context, last > copy.next ? copy.next : last + 1);
    return recipes::maskedCopy(builder, copy.to, copy.from, copy.bytes,
                               context.read(last, Type::B16));
  }
  if (fromGlobal || !copy.barrier) takeCachePolicy(context, copy.next);
  recipes::Expr present(builder, ir::Type::U32, copy.bytes);
  if (copy.ignoredAtEnd) present = present - min(present, *copy.ignoredAtEnd);
  recipes::copy(builder, copy.to, copy.from, copy.bytes, present.operand(), kBulkPiece, ir::kBulk);
  if (copy.barrier) recipes::completeBytes(builder, *copy.barrier, copy.bytes);
}

void lowerBulkReduction(Context& context) {
  ir::Builder& builder = context.builder();
  const Transfer transfer(context);
  if (transfer.fromSpace.space != Space::Shared) context.fail("the source must be .shared::cta");
  const Reduction reduction = context.require(kReductions, "an operation");
  const Type type = context.takeType(
      transfer.barrier ? reduction.sharedTypes : reduction.sharedTypes | reduction.globalTypes);
  if (reduction.op == AtomicOp::Add && kHalves.contains(type)) context.require("noftz");
  if (!transfer.barrier) takeCachePolicy(context, 3);

  recipes::reduceArray(builder, reduction.op, irType(type), transfer.to, transfer.from,
                       transfer.bytes, transfer.scope.value_or(ir::Scope::Device));
  if (transfer.barrier) recipes::completeBytes(builder, *transfer.barrier, transfer.bytes);
}

void lowerBulkPrefetch(Context& context) {
  context.require("L2");
  context.require("global");
  readAddress(context, context.operand(0), kGlobal);
  readBulkSize(context, 1);
  takeCachePolicy(context, 2);
}

void lowerCopy(Context& context) {
  context.require("async");
  if (context.take("reduce")) {
    context.require("bulk");
    if (!context.take("tensor")) return lowerBulkReduction(context);
    return lowerTensorCopy(context, context.require(kReductions, "an operation").op);
  }
  const bool bulk = context.take("bulk");
  if (lowerGroupOperation(context, bulk)) return;
  if (bulk && context.take("tensor")) return lowerTensorCopy(context, std::nullopt);
  if (bulk) return context.take("prefetch") ? lowerBulkPrefetch(context) : lowerBulkCopy(context);
  context.take("mbarrier") ? lowerCopyArrival(context) : lowerThreadCopy(context);
}

constexpr Opcode kOpcodes[] = {{"cp", lowerCopy}};

/// The target and the barrier of st.async or red.async.
std::pair<Address, Address> takeSignalledAccess(Context& context) {
  context.require(kSignalsBarrier);
  const SpaceQualifier space = takeShared(context);
  return {readSharedAddress(context, 0, space), readSharedAddress(context, 2, space)};
}

}  // namespace

void lowerAsyncStore(Context& context) {
  context.takeAny({"weak", "cluster"});
  const auto [to, barrier] = takeSignalledAccess(context);
  const u32 lanes = takeLanes(context);
  const Type type = context.takeType({Type::B32, Type::U32, Type::S32, Type::F32, Type::B64,
                                      Type::U64, Type::S64, Type::F64, Type::B128});
  const u32 bytes = lanes * bytesOf(type);
  if (bytes > kBulkPiece) context.fail("the vector is too wide");
  Registers srcs;
  if (type == Type::B128) {
    std::ranges::copy(context.halves(context.operand(1)), std::back_inserter(srcs));
  } else {
    srcs = readRegisters(context, 1, type, lanes);
  }
  srcs.insert(srcs.begin(), {to.base, to.offset});
  context.builder().emit(Op::Store, {.type = irType(type), .space = to.memory.space}, {},
                         std::move(srcs));
  recipes::completeBytes(context.builder(), barrier, imm32(bytes));
}

void lowerAsyncReduction(Context& context) {
  const auto [to, barrier] = takeSignalledAccess(context);
  context.require("relaxed");
  context.require("cluster");
  const Reduction reduction = context.require(kReductions, "an operation");
  const bool adds = reduction.op == AtomicOp::Add;
  const Type type =
      context.takeType(reduction.sharedTypes | (adds ? TypeSet{Type::S64} : TypeSet{}));
  recipes::reduce(context.builder(), reduction.op, irType(type), to, context.read(1, type),
                  ir::Scope::Cluster);
  recipes::completeBytes(context.builder(), barrier, imm32(bytesOf(type)));
}

std::span<const Opcode> copyOpcodes() { return kOpcodes; }

}  // namespace margay::ptx

#include "emulator/ptx/lower/special_registers.h"

#include <unordered_map>

#include "emulator/base/address_map.h"
#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/function_state.h"

namespace margay::ptx {
namespace {

using ir::imm32;
using ir::Op;
using ir::Special;
using Value = ir::Operand;

constexpr u32 kEnvironmentRegisters = 32;
constexpr u32 kPerformanceCounters = 8;

Value apply(ir::Builder& builder, Op op, Value a, Value b) {
  return builder.value(op, ir::Type::U32, {a, b});
}

Value along(ir::Builder& builder, Special x, u32 axis) {
  return builder.special(static_cast<Special>(static_cast<u32>(x) + axis));
}

Value perCluster(ir::Builder& builder, Op op, Special x, u32 axis) {
  const Value blocks = along(builder, x, axis);
  return apply(builder, op, blocks, along(builder, Special::ClusterDimX, axis));
}

Value clusterSize(ir::Builder& builder) {
  Value size = builder.special(Special::ClusterDimX);
  for (const u32 axis : {1U, 2U}) {
    size = apply(builder, Op::Mul, size, along(builder, Special::ClusterDimX, axis));
  }
  return size;
}

Value sharedPerBlock(Context& context) {
  ir::Builder& builder = context.builder();
  const Value fixed = context.function().sharedAddress(
      KernelState::kDynamicShared, ir::RegClass::B32, u64{kSharedUnit - 1} - kReservedSharedBytes);
  const Value padded = apply(builder, Op::Add, builder.special(Special::DynamicSharedBytes), fixed);
  return apply(builder, Op::And, padded, imm32(~(kSharedUnit - 1)));
}

// Each of these reads a register; `axis` is 0 for a scalar one.
using Reader = Value (*)(Context&, u32 axis);

template <u32 value>
Value constant(Context& /*context*/, u32 /*axis*/) {
  return imm32(value);
}

Value zero64(Context& /*context*/, u32 /*axis*/) { return ir::imm64(0); }

template <Special x>
Value direct(Context& context, u32 axis) {
  return along(context.builder(), x, axis);
}

template <Op op, Special x>
Value clustered(Context& context, u32 axis) {
  return perCluster(context.builder(), op, x, axis);
}

template <u32 pattern, bool inverted>
Value laneMask(Context& context, u32 /*axis*/) {
  ir::Builder& builder = context.builder();
  const Value mask = apply(builder, Op::Shl, imm32(pattern), builder.special(Special::LaneId));
  return inverted ? apply(builder, Op::Xor, mask, imm32(kAllLanes)) : mask;
}

template <bool nanoseconds>
Value timer(Context& context, u32 /*axis*/) {
  return context.builder().value(Op::Clock, {.type = ir::Type::U64, .aux = nanoseconds}, {});
}

template <Reader whole, u32 shift>
Value half(Context& context, u32 /*axis*/) {
  return extractField(context.builder(), whole(context, 0), shift, 32);
}

struct Entry {
  Reader read;
  Type type = Type::U32;
  bool vector = false;
};

using Table = std::unordered_map<std::string, Entry>;

Table makeTable() {
  Table table = {
      {"%tid", {direct<Special::TidX>, Type::U32, true}},
      {"%ntid", {direct<Special::BlockDimX>, Type::U32, true}},
      {"%ctaid", {direct<Special::BlockIdX>, Type::U32, true}},
      {"%nctaid", {direct<Special::GridDimX>, Type::U32, true}},
      {"%clusterid", {clustered<Op::Div, Special::BlockIdX>, Type::U32, true}},
      {"%nclusterid", {clustered<Op::Div, Special::GridDimX>, Type::U32, true}},
      {"%cluster_ctaid", {clustered<Op::Rem, Special::BlockIdX>, Type::U32, true}},
      {"%cluster_nctaid", {direct<Special::ClusterDimX>, Type::U32, true}},
      {"%cluster_ctarank", {[](Context& context, u32) { return clusterRank(context.builder()); }}},
      {"%cluster_nctarank", {[](Context& context, u32) { return clusterSize(context.builder()); }}},
      {"%is_explicit_cluster",
       {[](Context& context, u32) {
          ir::Builder& builder = context.builder();
          return builder.compare(ir::Compare::Ne, ir::Type::U32,
                                 builder.special(Special::ExplicitCluster), imm32(0));
        },
        Type::Pred}},
      {"%laneid", {direct<Special::LaneId>}},
      {"%warpid", {direct<Special::WarpId>}},
      {"%nwarpid", {direct<Special::WarpsPerSm>}},
      {"%smid", {direct<Special::SmId>}},
      {"%nsmid", {direct<Special::SmCount>}},
      {"%gridid", {direct<Special::GridId>, Type::U64}},
      {"%lanemask_eq", {laneMask<1, false>}},
      {"%lanemask_ge", {laneMask<kAllLanes, false>}},
      {"%lanemask_lt", {laneMask<kAllLanes, true>}},
      {"%lanemask_gt", {laneMask<kAllLanes - 1, false>}},
      {"%lanemask_le", {laneMask<kAllLanes - 1, true>}},
      {"%clock", {half<timer<false>, 0>}},
      {"%clock_hi", {half<timer<false>, 32>}},
      {"%clock64", {timer<false>, Type::U64}},
      {"%globaltimer", {timer<true>, Type::U64}},
      {"%globaltimer_lo", {half<timer<true>, 0>}},
      {"%globaltimer_hi", {half<timer<true>, 32>}},
      {"%envreg1", {half<direct<Special::GridWorkspace>, 32>, Type::B32}},
      {"%envreg2", {half<direct<Special::GridWorkspace>, 0>, Type::B32}},
      {"%dynamic_smem_size", {direct<Special::DynamicSharedBytes>}},
      {"%total_smem_size", {[](Context& context, u32) { return sharedPerBlock(context); }}},
      {"%aggr_smem_size", {[](Context& context, u32) {
         return addConstant(context.builder(), sharedPerBlock(context), kReservedSharedBytes);
       }}},
      {"%reserved_smem_offset_begin", {constant<0>, Type::B32}},
      {"%reserved_smem_offset_end", {constant<kReservedSharedBytes>, Type::B32}},
      {"%reserved_smem_offset_cap", {constant<kReservedSharedBytes>, Type::B32}},
      {"%reserved_smem_offset_0", {constant<0>, Type::B32}},
      {"%reserved_smem_offset_1", {constant<0>, Type::B32}},
      {"%current_graph_exec", {zero64, Type::U64}},
  };
  for (u32 index = 0; index < kEnvironmentRegisters; ++index) {
    table.try_emplace("%envreg" + std::to_string(index), Entry{constant<0>, Type::B32});
  }
  for (u32 index = 0; index < kPerformanceCounters; ++index) {
    const std::string name = "%pm" + std::to_string(index);
    table[name] = {constant<0>};
    table[name + "_64"] = {zero64, Type::U64};
  }
  return table;
}

const Entry* findEntry(std::string_view name) {
  // Never destroyed: a kernel may be lowered while the program exits.
  static const Table& table = *new Table(makeTable());
  const auto found = table.find(std::string(name));
  return found == table.end() ? nullptr : &found->second;
}

}  // namespace

bool isSpecialRegister(std::string_view name) { return findEntry(name) != nullptr; }

std::optional<SpecialValue> readSpecialRegister(Context& context, const Operand& operand) {
  const Entry* entry = findEntry(operand.name);
  if (!entry) return std::nullopt;
  if (!entry->vector && operand.selector.empty()) return {{entry->read(context, 0), entry->type}};
  const std::optional<u32> axis = laneOf(operand.selector);
  if (!entry->vector || !axis) {
    context.fail(operand,
                 quoted(operand.name) + (entry->vector ? " needs .x, .y or .z" : " is no vector"));
  }
  return {{*axis < 3 ? entry->read(context, *axis) : imm32(0), entry->type}};
}

Value clusterRank(ir::Builder& builder) {
  Value rank = perCluster(builder, Op::Rem, Special::BlockIdX, 2);
  for (const u32 axis : {1U, 0U}) {
    rank = apply(builder, Op::Mul, rank, along(builder, Special::ClusterDimX, axis));
    rank = apply(builder, Op::Add, rank, perCluster(builder, Op::Rem, Special::BlockIdX, axis));
  }
  return rank;
}

}  // namespace margay::ptx

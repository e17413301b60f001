#include "emulator/ptx/lower/special_registers.h"

#include <unordered_map>

#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/recipes/specials.h"

namespace margay::ptx {
namespace {

using ir::imm32;
using ir::Op;
using ir::Special;
using Value = ir::Operand;
using enum ir::Compare;
namespace recipes = ir::recipes;

constexpr u32 kEnvironmentRegisters = 32;
constexpr u32 kPerformanceCounters = 8;

recipes::Expr sharedPerBlock(Context& context) {
  return recipes::allocatedShared(
      context.builder(),
      context.function().sharedAddress(KernelState::kDynamicShared, ir::RegClass::B32,
                                       u64{0} - kReservedSharedBytes));
}

// Each of these reads a register; `axis` is 0 for a scalar one.
using Reader = Value (*)(Context&, u32 axis);

template <u32 value>
Value constant(Context& /*context*/, u32 /*axis*/) {
  return imm32(value);
}

template <u32 value>
Value reservedOffset(Context& context, u32 /*axis*/) {
  context.function().kernel().noteReservedShared();
  return imm32(value);
}

Value zero64(Context& /*context*/, u32 /*axis*/) { return ir::imm64(0); }

template <Special x>
Value direct(Context& context, u32 axis) {
  return recipes::special(context.builder(), x, axis).operand();
}

template <Op op, Special x>
Value clustered(Context& context, u32 axis) {
  const recipes::Expr blocks = recipes::special(context.builder(), x, axis);
  return blocks.apply(op, {direct<Special::ClusterDimX>(context, axis)}).operand();
}

template <auto recipe, auto... arguments>
Value derived(Context& context, u32 /*axis*/) {
  return recipe(context.builder(), arguments...).operand();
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
      {"%cluster_ctarank", {derived<recipes::clusterRank>}},
      {"%cluster_nctarank", {derived<recipes::volume, Special::ClusterDimX>}},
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
      {"%lanemask_eq", {derived<recipes::laneMask, Eq>}},
      {"%lanemask_ge", {derived<recipes::laneMask, Ge>}},
      {"%lanemask_lt", {derived<recipes::laneMask, Lt>}},
      {"%lanemask_gt", {derived<recipes::laneMask, Gt>}},
      {"%lanemask_le", {derived<recipes::laneMask, Le>}},
      {"%clock", {half<derived<recipes::timer, false>, 0>}},
      {"%clock_hi", {half<derived<recipes::timer, false>, 32>}},
      {"%clock64", {derived<recipes::timer, false>, Type::U64}},
      {"%globaltimer", {derived<recipes::timer, true>, Type::U64}},
      {"%globaltimer_lo", {half<derived<recipes::timer, true>, 0>}},
      {"%globaltimer_hi", {half<derived<recipes::timer, true>, 32>}},
      {"%envreg1", {half<direct<Special::GridWorkspace>, 32>, Type::B32}},
      {"%envreg2", {half<direct<Special::GridWorkspace>, 0>, Type::B32}},
      {"%dynamic_smem_size", {direct<Special::DynamicSharedBytes>}},
      {"%total_smem_size",
       {[](Context& context, u32) { return sharedPerBlock(context).operand(); }}},
      {"%aggr_smem_size", {[](Context& context, u32) {
         return (sharedPerBlock(context) + kReservedSharedBytes).operand();
       }}},
      {"%reserved_smem_offset_begin", {reservedOffset<0>, Type::B32}},
      {"%reserved_smem_offset_end", {reservedOffset<kReservedSharedBytes>, Type::B32}},
      {"%reserved_smem_offset_cap", {reservedOffset<kReservedSharedBytes>, Type::B32}},
      {"%reserved_smem_offset_0", {reservedOffset<0>, Type::B32}},
      {"%reserved_smem_offset_1", {reservedOffset<0>, Type::B32}},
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

}  // namespace margay::ptx

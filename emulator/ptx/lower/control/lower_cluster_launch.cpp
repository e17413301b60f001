// clusterlaunchcontrol, with which a cluster takes over the work of one that has not started.
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/recipes/cluster_launch.h"

namespace margay::ptx {
namespace {

namespace recipes = ir::recipes;

void lowerAttempt(Context& context) {
  context.require("async");
  context.require("mbarrier::complete_tx::bytes");
  const SpaceQualifier space{context.take("shared::cta") ? Space::Shared : Space::Generic};
  const Address response = readAddress(context, context.operand(0), space);
  const Address barrier = readAddress(context, context.operand(1), space);
  recipes::tryCancel(context.builder(), response, barrier, context.take("multicast::cluster::all"));
}

void lowerQuery(Context& context) {
  static constexpr Choice<u32> kAxes[] = {
      {"get_first_ctaid::x", 0}, {"get_first_ctaid::y", 1}, {"get_first_ctaid::z", 2}};
  const std::array halves = context.halves(context.operand(1));
  const recipes::Expr lower(context.builder(), ir::Type::U64, halves[0]);
  if (context.take("is_canceled")) {
    context.require("pred");
    return context.write(0, Type::Pred, wasCancelled(lower.like(halves[1])).operand());
  }
  context.require("b32");
  if (const std::optional<u32> axis = context.take(kAxes))
    return context.write(0, Type::B32, cancelledBlock(lower, *axis).operand());
  context.require("get_first_ctaid");
  context.require("v4");
  u32 axis = 0;
  for (const Operand& result : context.elements(context.operand(0), 4)) {
    context.write(result, Type::B32,
                  axis < 3 ? cancelledBlock(lower, axis).operand() : ir::imm32(0));
    ++axis;
  }
}

void lowerLaunchControl(Context& context) {
  static constexpr Choice<Lowering> kOperations[] = {{"try_cancel", lowerAttempt},
                                                     {"query_cancel", lowerQuery}};
  context.require("b128");
  context.require(kOperations, "'.try_cancel' or '.query_cancel'")(context);
}

constexpr Opcode kOpcodes[] = {{"clusterlaunchcontrol", lowerLaunchControl}};

}  // namespace

std::span<const Opcode> clusterLaunchOpcodes() { return kOpcodes; }

}  // namespace margay::ptx

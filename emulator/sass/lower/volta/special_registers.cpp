#include "emulator/sass/lower/volta/special_registers.h"

#include <fmt/core.h>

#include "emulator/recipes/specials.h"

namespace margay::sass {
namespace {

using ir::Special;
using enum ir::Compare;
namespace recipes = ir::recipes;
using Reader = Expr (*)(Context&);

template <Special kWhich>
Expr direct(Context& context) {
  return recipes::special(context.builder(), kWhich);
}

template <auto kRecipe, auto kArgument>
Expr derived(Context& context) {
  return kRecipe(context.builder(), kArgument);
}

template <bool kNanoseconds>
Expr timerHigh(Context& context) {
  return highWord(recipes::timer(context.builder(), kNanoseconds));
}

Expr zero(Context& context) { return context.constant(Type::U64, 0); }

Expr packedThreadIndex(Context& context) {
  const Expr x = direct<Special::TidX>(context), y = direct<Special::TidY>(context);
  return x | y << 16 | direct<Special::TidZ>(context) << 26;
}

Expr placeInDevice(Context& context) {
  const Expr lane = direct<Special::LaneId>(context), warp = direct<Special::WarpId>(context);
  return lane | warp << 8 | direct<Special::SmId>(context) << 20;
}

/// The multiprocessors, the warps of each, and the lanes of a warp.
Expr deviceShape(Context& context) {
  const Expr sms = direct<Special::SmCount>(context), warps = direct<Special::WarpsPerSm>(context);
  return sms << 20 | warps << 8 | kWarpSize;
}

/// This counts the reserved part, as the kernel's own bytes do only where that leads.
Expr sharedPerBlock(Context& context) {
  const u32 trailing = reservedShared(context.architecture()).trailing;
  return recipes::allocatedShared(context.builder(),
                                  ir::imm32(context.kernel().sharedBytes() + trailing));
}

Expr clusterRank(Context& context) {
  return context.expr(Type::U32, context.kernel().clusterRank());
}

Expr sharedWindowHigh(Context& context) { return context.constant(Type::U32, kSharedWindow >> 32); }

template <u64 kValue>
Expr fixed(Context& context) {
  return context.constant(Type::U32, kValue);
}

/// Those that give a U64 can be read as a pair.
constexpr Choice<Reader> kRegisters[] = {
    {"SRZ", zero},
    {"SR_TID", packedThreadIndex},
    {"SR_TID.X", direct<Special::TidX>},
    {"SR_TID.Y", direct<Special::TidY>},
    {"SR_TID.Z", direct<Special::TidZ>},
    {"SR_CTAID.X", direct<Special::BlockIdX>},
    {"SR_CTAID.Y", direct<Special::BlockIdY>},
    {"SR_CTAID.Z", direct<Special::BlockIdZ>},
    {"SR_NTID", derived<recipes::volume, Special::BlockDimX>},
    {"SR_NTID.X", direct<Special::BlockDimX>},
    {"SR_NTID.Y", direct<Special::BlockDimY>},
    {"SR_NTID.Z", direct<Special::BlockDimZ>},
    {"SR_NCTAID.X", direct<Special::GridDimX>},
    {"SR_NCTAID.Y", direct<Special::GridDimY>},
    {"SR_NCTAID.Z", direct<Special::GridDimZ>},
    {"SR_VIRTCFG", deviceShape},
    {"SR_SWINLO", fixed<kShortSharedWindow>},
    {"SR_LWINLO", fixed<kShortLocalWindow>},
    {"SR_SWINSZ", fixed<kShortWindowBytes>},
    {"SR_LWINSZ", fixed<kShortWindowBytes>},
    {"SR_LMEMHIOFF", fixed<0>},  // The lowest address of the stack.
    {"SR_LANEID", direct<Special::LaneId>},
    {"SR_SMEMSZ", sharedPerBlock},
    {"SR_VIRTID", placeInDevice},
    {"SR_VIRTUALSMID", direct<Special::SmId>},
    {"SR_EQMASK", derived<recipes::laneMask, Eq>},
    {"SR_GEMASK", derived<recipes::laneMask, Ge>},
    {"SR_LTMASK", derived<recipes::laneMask, Lt>},
    {"SR_GTMASK", derived<recipes::laneMask, Gt>},
    {"SR_LEMASK", derived<recipes::laneMask, Le>},
    {"SR_CLOCKLO", derived<recipes::timer, false>},
    {"SR_CLOCKHI", timerHigh<false>},
    {"SR_GLOBALTIMERLO", derived<recipes::timer, true>},
    {"SR_GLOBALTIMERHI", timerHigh<true>},
    {"SR_CgaCtaId", clusterRank},
    {"SR_CgaSize", zero},  // It chooses among copies of the launch's values, and there is one.
    {"SR_SWINHI", sharedWindowHigh},
};

}  // namespace

Expr readSpecialRegister(Context& context, const Operand& source, Type type) {
  if (source.kind != OperandKind::SpecialRegister) context.fail("it needs a special register");
  // No performance counter ever counts.
  if (source.name.starts_with("SR_PM")) return context.constant(type, 0);
  const auto* found = std::ranges::find(kRegisters, source.name, &Choice<Reader>::name);
  if (found == std::end(kRegisters)) context.fail(fmt::format("{} is not supported", source.name));
  const Expr value = found->value(context);
  if (value.width() < bitsOf(type))
    context.fail(fmt::format("{} cannot be read as 64 bits", source.name));
  return value.to(type);
}

}  // namespace margay::sass

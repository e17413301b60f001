#include "emulator/sass/translate/driver_bank.h"

#include <algorithm>
#include <bit>

#include "emulator/recipes/specials.h"

namespace margay::sass {

using ir::imm32;
using ir::Op;
using ir::Special;
using ir::Type;

enum class DriverBank::Field : u8 {
  Zero,  ///< Memory descriptors, graph handles, and the %envreg registers that have no use.
  BlockDim,
  GridDim,
  StackTop,
  SharedWindow,
  LocalWindow,
  ShortSharedWindow,
  ShortLocalWindow,
  ParameterWindow,
  ParameterWindowEnd,
  ParameterEnd,  ///< As an offset in this bank.
  BankWindow,    ///< The generic address of bank 0, of which only the parameters can be read.
  UserBankAddress,
  DynamicSharedBytes,
  ReservedSharedBytes,
  ReservedSharedBegin,
  ReservedSharedEnd,
  SharedLimit,
  GridId,
  GridWorkspace,  ///< %envreg1 and 2, so the high word comes first.
  SmCount,
  ExplicitCluster,
  ClusterDim,
  ClusterDimInverse,
  ClusterCount,
  ClusterBlocks,
  ClockAttempts,  ///< How often code may try to read both words of a clock consistently.
};

struct DriverBank::Row {
  u32 offset;
  Field field;
  u32 words = 1;
};

struct DriverBank::Table {
  u32 since;  ///< The first architecture that has it.
  u32 size;
  std::span<const Row> rows;  ///< The first that covers an offset gives its value.
  u32 copiesBegin = 0, copiesEnd = 0;
};

const DriverBank::Table& DriverBank::tableOf(u32 architecture) {
  using enum Field;
  static constexpr Row kFermi[] = {
      {0x00, ShortSharedWindow}, {0x04, ShortLocalWindow}, {0x08, BlockDim, 3}, {0x14, GridDim, 3}};
  static constexpr Row kKepler[] = {
      {0x20, ShortSharedWindow},  {0x24, ShortLocalWindow},
      {0x28, BlockDim, 3},        {0x34, GridDim, 3},
      {0x44, StackTop},           {0x50, GridWorkspace, 2},
      {0x4c, Zero, 32},           {0xdc, GridId, 2},
      {0xf0, UserBankAddress, 2}, {0x114, DynamicSharedBytes},
  };
  // Pascal adds the high words of the windows.
  static constexpr Row kMaxwell[] = {
      {0x00, ShortSharedWindow},  {0x04, ShortLocalWindow}, {0x08, BlockDim, 3},
      {0x14, GridDim, 3},         {0x20, StackTop},         {0x28, GridId, 2},
      {0x34, GridWorkspace, 2},   {0x30, Zero, 32},         {0xd0, UserBankAddress, 2},
      {0xfc, DynamicSharedBytes}, {0x100, Zero, 2},         {0x10c, ClockAttempts},
  };
  static constexpr Row kVolta[] = {
      {0x00, BlockDim, 3},      {0x0c, GridDim, 3},    {0x18, SharedWindow, 2},
      {0x20, LocalWindow, 2},   {0x28, StackTop},      {0x2c, DynamicSharedBytes},
      {0x30, GridId, 2},        {0x40, BankWindow, 2}, {0x50, UserBankAddress, 2},
      {0x8c, GridWorkspace, 2}, {0x88, Zero, 32},      {0x10c, SmCount},
      {0x114, ParameterEnd},    {0x118, Zero, 8},
  };
  static constexpr Row kAmpere[] = {
      {0x00, BlockDim, 3},
      {0x0c, GridDim, 3},
      {0x18, SharedWindow, 2},
      {0x20, LocalWindow, 2},
      {0x28, StackTop},
      {0x2c, DynamicSharedBytes},
      {0x30, GridId, 2},
      {0x40, BankWindow, 2},
      {0x50, UserBankAddress, 2},
      {0x8c, GridWorkspace, 2},
      {0x88, Zero, 32},
      {0x10c, SmCount},
      {0x114, ReservedSharedBytes},
      {0x120, ReservedSharedEnd},
      {0x124, ReservedSharedBegin},
      {0x12c, ParameterEnd},
      {0x118, Zero, 8},
  };
  static constexpr Row kHopper[] = {
      {0x00, BlockDim, 3},
      {0x0c, GridDim, 3},
      {0x18, SharedWindow, 2},
      {0x20, LocalWindow, 2},
      {0x28, StackTop},
      {0x2c, DynamicSharedBytes},
      {0x30, GridId, 2},
      {0x44, GridWorkspace, 2},
      {0x68, ReservedSharedEnd},
      {0x40, Zero, 32},
      {0xd0, UserBankAddress, 2},
      {0x10c, SmCount},
      {0x114, ReservedSharedBytes},
      {0x13c, SharedLimit},
      {0x140, ExplicitCluster},
      {0x144, ClusterDim, 3},
      {0x150, ClusterDimInverse, 3},
      {0x15c, ClusterCount, 3},
      {0x188, ClusterBlocks},
      {0x190, Zero, 2},
      {0x198, ParameterWindow, 2},
      {0x1a0, ParameterWindowEnd, 2},
      {0x208, Zero, 2},
  };
  static constexpr Row kBlackwell[] = {
      {0xe0, Zero, 12},
      {0x120, UserBankAddress, 2},
      {0x140, GridId, 2},
      {0x16c, ReservedSharedBytes},
      {0x254, GridWorkspace, 2},
      {0x278, ReservedSharedEnd},
      {0x250, Zero, 20},
      {0x2a0, ClusterDim, 3},
      {0x2ac, DynamicSharedBytes},
      {0x2b0, ClusterDimInverse, 3},
      {0x2bc, SharedLimit},
      {0x2c0, ClusterCount, 3},
      {0x2cc, ClusterBlocks},
      {0x2d0, SmCount},
      {0x2e8, Zero, 2},
      {0x2f8, LocalWindow, 2},
      {0x348, ParameterWindow, 2},
      {0x350, ParameterWindowEnd, 2},
      {0x358, Zero, 2},
      {0x360, BlockDim, 3},
      {0x36c, ExplicitCluster},
      {0x370, GridDim, 3},
      {0x37c, StackTop},
  };
  static constexpr Table kTables[] = {{100, 0x380, kBlackwell, 0x250, 0x2f0},
                                      {90, 0x210, kHopper},
                                      {80, 0x160, kAmpere},
                                      {kFirstVolta, 0x160, kVolta},
                                      {kFirstMaxwell, 0x140, kMaxwell},
                                      {kFirstKepler, 0x140, kKepler},
                                      {0, 0x20, kFermi}};
  return *std::ranges::find_if(kTables,
                               [&](const Table& table) { return architecture >= table.since; });
}

namespace {

constexpr u32 kClockAttempts = 8;
/// Nothing else lies in their window, so code may take the parameters to be this long.
constexpr u32 kMostParameterBytes = 32764;

ir::Operand wordOf(u64 value, u32 word) { return imm32(static_cast<u32>(value >> 32 * word)); }

ir::Operand wordOf(ir::Builder& builder, Special which, u32 word) {
  const ir::Operand shifted =
      builder.value(Op::Shr, Type::U64, {builder.special(which), imm32(32 * word)});
  return builder.extend(Type::U32, Type::U64, shifted);
}

/// Code multiplies a block's index by this and truncates, so it must not be too small.
ir::Operand inverseOf(ir::Builder& builder, ir::Operand count) {
  const ir::Operand divisor =
      builder.value(Op::Convert, {.type = Type::F32, .from = Type::U32}, {count});
  return builder.value(Op::FDiv, {.type = Type::F32, .round = ir::Round::Up},
                       {imm32(std::bit_cast<u32>(1.0F)), divisor});
}

}  // namespace

u32 DriverBank::sizeFor(u32 architecture) { return tableOf(architecture).size; }

std::string DriverBank::nameOf(u32 architecture, u32 offset) {
  using enum Field;
  const auto wordsFor = [](Field field) -> std::string_view {
    switch (field) {
      case Zero: return kUnusedName;
      case BlockDim: return "blockDim";
      case GridDim: return "gridDim";
      case StackTop: return "the top of the stack";
      case SharedWindow: return "the shared window";
      case LocalWindow: return "the local window";
      case ShortSharedWindow: return "the shared window";
      case ShortLocalWindow: return "the local window";
      case ParameterWindow: return "the parameters' address";
      case ParameterWindowEnd: return "the address of the parameters' end";
      case ParameterEnd: return "the end of the parameters";
      case BankWindow: return "the address of this bank";
      case UserBankAddress: return "the constants' address";
      case DynamicSharedBytes: return "bytes of dynamic shared memory";
      case ReservedSharedBytes: return "bytes of reserved shared memory";
      case ReservedSharedBegin: return "the start of reserved shared memory";
      case ReservedSharedEnd: return "the end of reserved shared memory";
      case SharedLimit: return "the limit of shared memory";
      case GridId: return "the grid's number";
      case GridWorkspace: return "the grid's barrier";
      case SmCount: return "the number of SMs";
      case ExplicitCluster: return "whether there are clusters";
      case ClusterDim: return "clusterDim";
      case ClusterDimInverse: return "1 / clusterDim";
      case ClusterCount: return "clusters in the grid";
      case ClusterBlocks: return "blocks in a cluster";
      case ClockAttempts: return "attempts to read the clock";
    }
    return "";
  };
  for (const Row& row : tableOf(architecture).rows) {
    const u32 word = (offset - row.offset) / 4;
    if (word >= row.words) continue;
    std::string name(wordsFor(row.field));
    if (row.field == Zero) return name;
    if (row.words == 3) return name + '.' + "xyz"[word];
    return row.words == 1 ? name
                          : name + ((word == 0) != (row.field == GridWorkspace) ? ", low word"
                                                                                : ", high word");
  }
  return "";
}

bool DriverBank::hasCopies(u32 offset) const {
  return offset >= table_.copiesBegin && offset < table_.copiesEnd &&
         std::ranges::any_of(table_.rows,
                             [&](const Row& row) { return offset - row.offset < row.words * 4; });
}

std::optional<ir::Operand> DriverBank::read(ir::Builder& builder, u32 offset) {
  for (const Row& row : table_.rows) {
    const u32 word = (offset - row.offset) / 4;
    if (word < row.words) return emit(builder, row.field, word);
  }
  return std::nullopt;
}

u32 DriverBank::reserveShared() {
  trailingSharedBytes_ = reservedShared(kernel_.architecture).trailing;
  return reservedShared(kernel_.architecture).bytes();
}

ir::Operand DriverBank::reservedSharedAddress(ir::Builder& builder, u32 offset) {
  reserveShared();
  if (trailingSharedBytes_ == 0) return imm32(offset);
  return ir::recipes::allocatedShared(builder, imm32(kernel_.sharedBytes + offset)).operand();
}

ir::Operand DriverBank::emit(ir::Builder& builder, Field field, u32 word) {
  switch (field) {
    case Field::Zero: break;
    case Field::BlockDim: return builder.special(Special::BlockDimX, word);
    case Field::GridDim: return builder.special(Special::GridDimX, word);
    case Field::StackTop: return stackTop_;
    case Field::SharedWindow: return wordOf(kSharedWindow, word);
    case Field::LocalWindow: return wordOf(kLocalWindow, word);
    case Field::ShortSharedWindow: return wordOf(kShortSharedWindow, word);
    case Field::ShortLocalWindow: return wordOf(kShortLocalWindow, word);
    case Field::ClockAttempts: return imm32(kClockAttempts);
    case Field::ParameterWindow: return wordOf(kParamWindow, word);
    case Field::ParameterWindowEnd: return wordOf(kParamWindow + kMostParameterBytes, word);
    case Field::ParameterEnd: return imm32(size() + kMostParameterBytes);
    case Field::BankWindow: return wordOf(kParamWindow - size(), word);
    case Field::UserBankAddress: return wordOf(kernel_.constants, word);
    case Field::DynamicSharedBytes: return builder.special(Special::DynamicSharedBytes);
    case Field::ReservedSharedBytes: return imm32(reserveShared());
    case Field::ReservedSharedBegin: return reservedSharedAddress(builder, 0);
    case Field::ReservedSharedEnd: return reservedSharedAddress(builder, reserveShared());
    case Field::SharedLimit: return imm32(~u32{0});
    case Field::GridId: return wordOf(builder, Special::GridId, word);
    case Field::GridWorkspace: return wordOf(builder, Special::GridWorkspace, 1 - word);
    case Field::SmCount: return builder.special(Special::SmCount);
    case Field::ExplicitCluster: return builder.special(Special::ExplicitCluster);
    case Field::ClusterDim: return builder.special(Special::ClusterDimX, word);
    case Field::ClusterDimInverse:
      return inverseOf(builder, builder.special(Special::ClusterDimX, word));
    case Field::ClusterCount:
      return builder.value(
          Op::Div, Type::U32,
          {builder.special(Special::GridDimX, word), builder.special(Special::ClusterDimX, word)});
    case Field::ClusterBlocks: return ir::recipes::volume(builder, Special::ClusterDimX).operand();
  }
  return imm32(0);
}

}  // namespace margay::sass

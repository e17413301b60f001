// mov, and the instructions that make, convert and test addresses.
#include <bit>

#include "emulator/base/address_map.h"
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/parse/limits.h"
#include "emulator/recipes/specials.h"

namespace margay::ptx {
namespace {

using ir::imm32;
using ir::Op;

constexpr TypeSet kMoveTypes = {Type::Pred, Type::B16, Type::B32, Type::B64, Type::B128,
                                Type::U16,  Type::U32, Type::U64, Type::S16, Type::S32,
                                Type::S64,  Type::F32, Type::F64};
constexpr TypeSet kAddressTypes = {Type::U32, Type::U64};
constexpr u32 kMaxAllocaBytes = (1 << 30) - 1;

// ---- mov ----

/// How many elements `{a, b}` or a whole vector register has; 0 for anything else.
size_t lanesOf(Context& context, const Operand& operand) {
  if (operand.kind == Operand::Kind::Vector) return operand.elements.size();
  if (!isPlainName(operand) || !operand.selector.empty()) return 0;
  const Symbol* symbol = context.function().findSymbol(operand.name, operand.position);
  const bool vector = symbol && symbol->isRegister() && symbol->declaration->lanes > 1;
  return vector ? symbol->declaration->lanes : 0;
}

u32 fieldBits(Context& context, Type whole, size_t lanes) {
  if (!isUntyped(whole)) context.fail("only an untyped value can be packed or unpacked");
  if ((lanes != 1 && lanes != 2 && lanes != 4) || bitsOf(whole) < 8 * lanes ||
      (whole == Type::B128 && lanes == 1)) {
    context.fail("the vector has the wrong number of elements");
  }
  return bitsOf(whole) / static_cast<u32>(lanes);
}

void pack(Context& context, Type type, size_t lanes) {
  ir::Builder& builder = context.builder();
  const u32 bits = fieldBits(context, type, lanes);
  std::vector<ir::Operand> fields;
  for (const Operand& source : context.elements(context.operand(1), lanes)) {
    if (source.kind == Operand::Kind::Sink) context.unsupported("a sink among the sources");
    fields.push_back(context.read(source, untypedOf(bits)));
  }
  if (type != Type::B128) return context.write(0, type, packFields(builder, fields, bits));
  const auto [low, high] = context.halves(context.operand(0));
  builder.assign(low, packFields(builder, std::span(fields).first(lanes / 2), bits));
  builder.assign(high, packFields(builder, std::span(fields).subspan(lanes / 2), bits));
}

void unpack(Context& context, Type type, size_t lanes) {
  const u32 bits = fieldBits(context, type, lanes);
  const std::array<ir::Operand, 2> words = type == Type::B128
                                               ? context.halves(context.operand(1))
                                               : std::array<ir::Operand, 2>{context.read(1, type)};
  u32 shift = 0;
  for (const Operand& result : context.elements(context.operand(0), lanes)) {
    context.write(result, untypedOf(bits),
                  extractField(context.builder(), words[shift / 64], shift % 64, bits));
    shift += bits;
  }
}

void moveVector(Context& context, Type type, u32 lanes) {
  if (type == Type::Pred || type == Type::B128) context.fail("this type has no vectors");
  std::vector<ir::Operand> values;
  for (const Operand& source : context.elements(context.operand(1), lanes)) {
    // Copied, since the results may be the same registers in another order.
    const ir::Operand value = context.read(source, type);
    values.push_back(context.builder().value(Op::Mov, ir::typeOf(value.cls), {value}));
  }
  const std::vector<Operand> results = context.elements(context.operand(0), lanes);
  for (u32 lane = 0; lane < lanes; ++lane) context.write(results[lane], type, values[lane]);
}

/// The address of the variable or function that an operand names, if it does.
std::optional<ir::Operand> readSymbolAddress(Context& context, const Operand& source, Type type) {
  if (source.kind != Operand::Kind::Name) return std::nullopt;
  const Symbol* variable = findVariable(context, source, {});
  const FunctionEntry* function = context.function().findSymbol(source.name, source.position)
                                      ? nullptr
                                      : context.function().module().findFunction(source.name);
  if (!variable && !function) return std::nullopt;
  if (isFloat(type) || type == Type::Pred) context.fail(source, "an address needs an integer type");
  const ir::RegClass cls = ir::classOf(irType(type));
  if (variable) {
    return truncate(context.builder(), takeAddress(context, source, *variable, cls),
                    ir::bitsOf(cls), bitsOf(type));
  }
  if (!isPlainName(source) || !source.selector.empty())
    context.failExpected(source, "a function's name");
  if (function->address > lowBits(bitsOf(type)) || bitsOf(type) < 32) {
    context.fail(source, "the type is too narrow for a function's address");
  }
  return ir::Operand::imm(cls, function->address);
}

void lowerMove(Context& context) {
  const u32 vector = takeLanes(context);
  const Type type = context.takeType(vector > 1 ? kMoveTypes | TypeSet{Type::B8, Type::U8, Type::S8}
                                                : kMoveTypes);
  if (vector > 1) return moveVector(context, type, vector);
  if (const size_t lanes = lanesOf(context, context.operand(1))) return pack(context, type, lanes);
  if (const size_t lanes = lanesOf(context, context.operand(0)))
    return unpack(context, type, lanes);
  if (type == Type::B128) {
    const std::array from = context.halves(context.operand(1)),
                     to = context.halves(context.operand(0));
    for (const u32 half : {0U, 1U}) context.builder().assign(to[half], from[half]);
    return;
  }
  const std::optional<ir::Operand> address = readSymbolAddress(context, context.operand(1), type);
  context.write(0, type, address ? *address : context.read(1, type));
}

// ---- Generic addresses ----

SpaceQualifier requireSpace(Context& context) {
  const SpaceQualifier qualifier = takeSpace(context);
  if (qualifier.space == Space::Generic) context.failMissing("a state space");
  return qualifier;
}

void lowerConvertAddress(Context& context) {
  const bool fromGeneric = context.take("to");
  const SpaceQualifier qualifier = requireSpace(context);
  const Type type = context.takeType(kAddressTypes);
  const Operand& source = context.operand(1);
  const Symbol* variable = fromGeneric || source.kind != Operand::Kind::Name
                               ? nullptr
                               : findVariable(context, source, qualifier);
  const ir::RegClass cls = ir::classOf(irType(type));
  const Memory memory = variable ? memoryOf(*variable) : memoryOf(context, qualifier);
  const u64 window = fitAddress(context, windowOf(context, memory), cls);
  if (variable) return context.write(0, type, takeAddress(context, source, *variable, cls, window));
  ir::Builder& builder = context.builder();
  ir::Operand address = context.read(source, type);
  // A GPU joins a shared address to its window, where it adds a local or a constant one.
  if (!fromGeneric && memory.space == ir::Space::Shared)
    address = widen(builder, truncate(builder, address, bitsOf(type), 32), Type::U32, bitsOf(type));
  context.write(0, type, addConstant(builder, address, fromGeneric ? 0 - window : window));
}

ir::Operand within(ir::Builder& builder, ir::Operand address, u64 start, u64 bytes) {
  return builder.compare(ir::Compare::Lt, ir::Type::U64, addConstant(builder, address, 0 - start),
                         ir::imm64(bytes));
}

void lowerIsSpace(Context& context) {
  static_assert(kLocalWindow == kSharedWindow + kWindowBytes);
  ir::Builder& builder = context.builder();
  const SpaceQualifier qualifier = requireSpace(context);
  const Operand& source = context.operand(1);
  const auto found = context.findRegister(source, Type::U32, Fit::Wider);
  const Type type = found && found->reg.cls == ir::RegClass::B32 ? Type::U32 : Type::U64;
  ir::Operand address = widenGeneric(context, context.read(source, type));
  if (qualifier.space == Space::Global) {
    // The windows of constants and of kernel parameters are part of global memory.
    const ir::Operand onChip = within(builder, address, kSharedWindow, 2 * kWindowBytes);
    return context.write(0, Type::Pred, builder.logicalNot(onChip));
  }
  u64 bytes = kWindowBytes;
  if (qualifier.space == Space::Const) bytes = context.function().module().constantBytes();
  if (qualifier.space == Space::Shared && !qualifier.cluster) {
    bytes = u64{1} << kClusterRankShift;
    address = (ir::recipes::Expr(builder, ir::Type::U64, address) -
               ownSharedBase(context).to(ir::Type::U64))
                  .operand();
  }
  const Memory memory = memoryOf(context, {.space = qualifier.space, .entry = true});
  context.write(0, Type::Pred, within(builder, address, windowOf(context, memory), bytes));
}

// ---- Shared memory across a cluster ----

/// Operand 1 of mapa or getctarank. Generic or not, its low 32 bits are a shared address. No
/// architecture has both clusters and 32-bit pointers.
ir::Operand readClusterAddress(Context& context, Type type) {
  const bool generic = !context.take("shared::cluster");
  if (generic && type == Type::U32) context.unsupported("a 32-bit generic address");
  const Operand& source = context.operand(1);
  const Symbol* variable = generic || source.kind != Operand::Kind::Name
                               ? nullptr
                               : findVariable(context, source, {Space::Shared});
  return variable ? takeAddress(context, source, *variable, ir::classOf(irType(type)))
                  : context.read(source, type);
}

void lowerMapAddress(Context& context) {
  ir::Builder& builder = context.builder();
  const Type type = context.takeType(kAddressTypes);
  const ir::Operand address = readClusterAddress(context, type);
  const ir::Operand rank = context.read(2, Type::U32);
  ir::Operand tag = rank;
  if (!context.function().module().hasRankedAddresses()) {
    // A block's own memory keeps its own address, so that pointers to it compare equal.
    const ir::Operand own = builder.compare(ir::Compare::Eq, ir::Type::U32, rank,
                                            ir::recipes::clusterRank(builder).operand());
    tag = builder.select(own, imm32(0), addConstant(builder, rank, 1));
  }
  context.write(0, type,
                insertField(builder, address, kClusterRankShift, 32 - kClusterRankShift, tag));
}

void lowerGetRank(Context& context) {
  ir::Builder& builder = context.builder();
  const ir::Operand address = readClusterAddress(context, context.takeType(kAddressTypes));
  const ir::Operand tag = extractField(builder, address, kClusterRankShift, 32 - kClusterRankShift);
  if (context.function().module().hasRankedAddresses()) return context.write(0, Type::U32, tag);
  const ir::Operand own = builder.compare(ir::Compare::Eq, ir::Type::U32, tag, imm32(0));
  const ir::Operand other = builder.value(Op::Sub, ir::Type::U32, {tag, imm32(1)});
  context.write(0, Type::U32,
                builder.select(own, ir::recipes::clusterRank(builder).operand(), other));
}

// ---- The stack ----

void writeStackPointer(Context& context, Type type) {
  context.write(
      0, type,
      widen(context.builder(), context.function().stack().pointer, Type::U32, bitsOf(type)));
}

void lowerAlloca(Context& context) {
  ir::Builder& builder = context.builder();
  const Type type = context.takeType(kAddressTypes);
  context.take("local");
  const u64 alignment = context.operandCount() > 2 ? context.immediate(2) : ir::kStackAlignment;
  if (!std::has_single_bit(alignment) || alignment > kMaxAlignment) {
    context.fail(context.operand(2), "the alignment must be a power of two of at most 2^23");
  }
  const ir::Operand wanted = context.read(1, type);
  const ir::Operand bytes =
      builder.value(Op::Min, irType(type), {wanted, ir::Operand::imm(wanted.cls, kMaxAllocaBytes)});
  const ir::Stack stack = context.function().stackForAlloca();
  const ir::Operand before = builder.value(Op::Mov, ir::Type::U32, {stack.pointer});
  ir::growStack(builder, stack, truncate(builder, bytes, bitsOf(type), 32),
                static_cast<u32>(alignment));
  ir::takeRoom(builder, stack, builder.value(Op::Sub, ir::Type::U32, {before, stack.pointer}));
  writeStackPointer(context, type);
}

void lowerStackSave(Context& context) {
  writeStackPointer(context, context.takeType(kAddressTypes));
}

void lowerStackRestore(Context& context) {
  const Type type = context.takeType(kAddressTypes);
  const ir::Operand saved = truncate(context.builder(), context.read(0, type), bitsOf(type), 32);
  ir::Builder& builder = context.builder();
  const ir::Stack stack = context.function().stackForAlloca();
  ir::takeRoom(builder, stack, builder.value(Op::Sub, ir::Type::U32, {stack.pointer, saved}));
  builder.assign(stack.pointer, saved);
}

constexpr Opcode kOpcodes[] = {
    {"mov", lowerMove},
    {"cvta", lowerConvertAddress},
    {"isspacep", lowerIsSpace},
    {"mapa", lowerMapAddress},
    {"getctarank", lowerGetRank},
    {"alloca", lowerAlloca},
    {"stacksave", lowerStackSave},
    {"stackrestore", lowerStackRestore},
};

}  // namespace

std::span<const Opcode> moveOpcodes() { return kOpcodes; }

}  // namespace margay::ptx

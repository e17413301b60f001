#include "emulator/ptx/lower/address.h"

#include <fmt/core.h>

#include "emulator/base/address_map.h"
#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/recipes/ranked_addresses.h"

namespace margay::ptx {
namespace {

using ir::recipes::Expr;

constexpr Choice<SpaceQualifier> kSpaces[] = {
    {"global", {Space::Global}},
    {"shared", {Space::Shared}},
    {"shared::cta", {Space::Shared}},
    {"shared::cluster", {.space = Space::Shared, .cluster = true}},
    {"local", {Space::Local}},
    {"const", {Space::Const}},
    {"param", {Space::Param}},
    {"param::func", {Space::Param}},
    {"param::entry", {.space = Space::Param, .entry = true}},
};
constexpr Choice<ir::Scope> kScopes[] = {{"cta", ir::Scope::Block},
                                         {"cluster", ir::Scope::Cluster},
                                         {"gpu", ir::Scope::Device},
                                         {"sys", ir::Scope::System}};
constexpr Choice<u32> kLanes[] = {{"v2", 2}, {"v4", 4}, {"v8", 8}};

/// What is inside the brackets, if there are any.
const Operand& unbracket(const Operand& operand) {
  const bool bracketed = operand.kind == Operand::Kind::Address && operand.elements.size() == 1;
  return bracketed ? operand.elements[0] : operand;
}

Memory memoryOf(Space space, bool inFrame) {
  switch (space) {
    case Space::Global: return {ir::Space::Global};
    case Space::Shared: return {ir::Space::Shared};
    case Space::Local: return {ir::Space::Local};
    case Space::Const: return {ir::Space::Const, ir::kUserBank};
    case Space::Param:
      return inFrame ? Memory{ir::Space::Local} : Memory{ir::Space::Const, ir::kParamBank};
    default: return {};
  }
}

/// An integer register of any width, without the operand's offset, and the type to extend it by.
std::pair<ir::Operand, Type> readInteger(Context& context, Operand operand) {
  operand.offset.reset();
  const std::optional<Context::Register> found =
      context.findRegister(operand, Type::U8, Fit::Wider);
  if (!found) context.failExpected(operand, "an address");
  const u32 bits = bitsOf(found->declared);
  return {found->reg, isSigned(found->declared) ? found->declared : untypedOf(bits)};
}

/// The bytes that a register subscript adds, if there is one.
std::optional<ir::Operand> variableOffset(Context& context, const Operand& name,
                                          const Symbol& variable, ir::RegClass cls) {
  if (!name.subscripted || name.elements[0].kind == Operand::Kind::Literal) return std::nullopt;
  ir::Builder& builder = context.builder();
  const auto [index, type] = readInteger(context, name.elements[0]);
  const u32 bits = ir::bitsOf(cls);
  const ir::Operand fitted =
      truncate(builder, widen(builder, index, type, bits), bitsOf(type), bits);
  return builder.value(ir::Op::Mul, ir::typeOf(cls),
                       {fitted, ir::Operand::imm(cls, variable.declaration->elementBytes())});
}

u64 integerOf(Context& context, const Operand& literal) {
  if (literal.literal.isFloat()) context.fail(literal, "expected an integer");
  return literal.literal.bits;
}

ir::Operand addressInMachine(Context& context, const Operand& operand, const Symbol& variable,
                             ir::RegClass cls, u64 addend) {
  if (variable.home == Symbol::Home::Registers) {
    context.fail(operand, "this parameter can only be accessed by ld.param and st.param");
  }
  if (variable.declaration->space == Space::Global) {
    addend += fitAddress(context, variable.address, cls) - variable.address;
  }
  const ir::Operand start = context.function().addressOf(
      variable, cls, addend + constantOffset(context, operand, variable));
  const std::optional<ir::Operand> offset =
      variableOffset(context, unbracket(operand), variable, cls);
  return offset ? context.builder().value(ir::Op::Add, ir::typeOf(cls), {*offset, start}) : start;
}

/// The machine's form of an address that was in a register.
Address withoutRank(Context& context, Address address, SpaceQualifier qualifier) {
  if (!context.function().module().hasRankedAddresses()) return address;
  const Expr base(context.builder(), ir::typeOf(address.base.cls), address.base);
  if (address.memory.space == ir::Space::Shared) {
    address.base =
        (qualifier.cluster ? base + ir::recipes::kRankUnit : base - ownSharedBase(context))
            .operand();
  } else if (address.memory.space == ir::Space::Generic && base.type() == ir::Type::U64) {
    address.base =
        fromRankedGeneric(base, {context.builder(), ir::Type::Pred, ir::immPred(true)}).operand();
  }
  return address;
}

}  // namespace

ir::recipes::Expr ownSharedBase(Context& context) {
  if (!context.function().module().hasRankedAddresses())
    return {context.builder(), ir::Type::U32, ir::imm32(0)};
  return ir::recipes::clusterRank(context.builder()) << kClusterRankShift;
}

SpaceQualifier takeSpace(Context& context) {
  return context.take(kSpaces).value_or(SpaceQualifier{});
}

std::optional<ir::Scope> takeScope(Context& context) { return context.take(kScopes); }

std::optional<ir::MemoryOrder> takeOrder(Context& context,
                                         std::initializer_list<ir::MemoryOrder> allowed) {
  constexpr std::string_view kNames[] = {"weak",    "volatile", "relaxed", "acquire",
                                         "release", "acq_rel",  "sc"};
  for (const ir::MemoryOrder order : allowed) {
    if (context.take(kNames[static_cast<u8>(order)])) return order;
  }
  return std::nullopt;
}

u32 takeLanes(Context& context) { return context.take(kLanes).value_or(1); }

void takeCachePolicy(Context& context, size_t index) {
  if (context.take("L2::cache_hint") && context.operandCount() > index)
    context.read(index, Type::B64);
}

Memory memoryOf(const Symbol& variable) {
  return memoryOf(variable.declaration->space, variable.home == Symbol::Home::Frame);
}

Memory memoryOf(Context& context, SpaceQualifier qualifier) {
  return memoryOf(qualifier.space, !qualifier.entry && context.function().hasParametersInFrame());
}

u64 windowOf(Context& context, Memory memory) {
  switch (memory.space) {
    case ir::Space::Shared: return kSharedWindow;
    case ir::Space::Local: return kLocalWindow;
    case ir::Space::Const:
      return memory.bank == ir::kParamBank ? kParamWindow
                                           : context.function().kernel().placement().constants;
    default: return 0;
  }
}

ir::recipes::NarrowAddresses narrowAddresses(Context& context) {
  return ir::recipes::NarrowAddresses(context.function().kernel().placement().narrowBase);
}

u64 fitAddress(Context& context, DevicePtr address, ir::RegClass cls) {
  if (cls == ir::RegClass::B64) return address;
  if (context.target().addressBits != 32) {
    context.fail("a global or generic address needs 64 bits under '.address_size 64'");
  }
  const std::optional<u32> narrow = narrowAddresses(context).narrow(address);
  if (!narrow)
    context.unsupported("a 32-bit address of managed memory, or past the first 3.5 GiB,");
  return *narrow;
}

ir::Operand widenGeneric(Context& context, ir::Operand address) {
  if (address.cls == ir::RegClass::B64) return address;
  ir::Builder& builder = context.builder();
  return context.target().addressBits == 32
             ? narrowAddresses(context).widenGeneric(builder, address)
             : widen(builder, address, Type::U32, 64);
}

const Symbol* findVariable(Context& context, const Operand& operand, SpaceQualifier qualifier) {
  const Operand& name = unbracket(operand);
  if (name.kind != Operand::Kind::Name) return nullptr;
  const Symbol* symbol = context.function().findSymbol(name.name, name.position);
  if (!symbol || symbol->isRegister()) return nullptr;
  if (name.inverted || name.negated || !name.selector.empty())
    context.failExpected(name, "an address");
  const Space space = symbol->declaration->space;
  // A parameter whose address is taken is in local memory, and may be accessed as such.
  const bool spilled = symbol->home == Symbol::Home::Frame && qualifier.space == Space::Local;
  if (qualifier.space != Space::Generic && qualifier.space != space && !spilled) {
    context.fail(name, fmt::format("{} is a {} variable", quoted(name.name), nameOf(space)));
  }
  return symbol;
}

u64 constantOffset(Context& context, const Operand& operand, const Symbol& variable) {
  const Operand& name = unbracket(operand);
  const auto offset = static_cast<u64>(name.offset.value_or(0));
  if (!name.subscripted) return offset;
  const Operand& index = name.elements[0];
  const u64 elements = index.kind == Operand::Kind::Literal
                           ? integerOf(context, index)
                           : static_cast<u64>(index.offset.value_or(0));
  return offset + elements * variable.declaration->elementBytes();
}

ir::Operand takeAddress(Context& context, const Operand& operand, const Symbol& variable,
                        ir::RegClass cls, u64 addend) {
  const Expr address(context.builder(), ir::typeOf(cls),
                     addressInMachine(context, operand, variable, cls, addend));
  if (variable.declaration->space != Space::Shared) return address.operand();
  return (address + ownSharedBase(context).to(address.type())).operand();
}

Address readAddress(Context& context, const Operand& operand, SpaceQualifier qualifier) {
  const Operand& inner = unbracket(operand);
  if (&inner == &operand && !operand.subscripted)
    context.failExpected(operand, "an address in brackets");
  if (FunctionState& function = context.function(); function.kernel().options().marks)
    function.origin().addresses.push_back(
        {.name = std::string(inner.name),
         .offset = inner.offset.value_or(static_cast<s64>(inner.literal.bits))});
  if (const Symbol* variable = findVariable(context, operand, qualifier)) {
    const Memory memory = memoryOf(*variable);
    const auto cls = memory.space == ir::Space::Global ? ir::RegClass::B64 : ir::RegClass::B32;
    return {memory, addressInMachine(context, operand, *variable, cls, 0),
            ir::Operand::imm(cls, 0)};
  }
  const Memory memory = memoryOf(context, qualifier);
  const bool isLiteral = inner.kind == Operand::Kind::Literal;
  const ir::Operand base =
      isLiteral ? ir::imm64(integerOf(context, inner)) : readInteger(context, inner).first;
  const auto offset = static_cast<u64>(inner.offset.value_or(0));
  if (memory.space != ir::Space::Global && memory.space != ir::Space::Generic) {
    // These spaces have addresses of 32 bits, whatever the register that holds one.
    return withoutRank(context,
                       {memory, truncate(context.builder(), base, ir::bitsOf(base.cls), 32),
                        ir::imm32(static_cast<u32>(offset))},
                       qualifier);
  }
  if (base.cls != ir::RegClass::B32 || context.target().addressBits != 32)
    return withoutRank(context, {memory, base, ir::Operand::imm(base.cls, offset)}, qualifier);
  const ir::Operand sum = addConstant(context.builder(), base, offset);
  return {memory,
          memory.space == ir::Space::Global
              ? narrowAddresses(context).widenGlobal(context.builder(), sum)
              : widenGeneric(context, sum),
          ir::imm64(0)};
}

}  // namespace margay::ptx

// Loads and stores.
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

using ir::Op;
using enum ir::MemoryOrder;

constexpr TypeSet kMemoryTypes = {Type::B8,  Type::B16, Type::B32, Type::B64, Type::B128,
                                  Type::U8,  Type::U16, Type::U32, Type::U64, Type::S8,
                                  Type::S16, Type::S32, Type::S64, Type::F32, Type::F64};
constexpr u32 kMaxAccessBits = 256;

/// What the modifiers of a load or a store say.
struct AccessForm {
  SpaceQualifier space;
  Type type;
  u32 lanes;
  ir::Ordering ordering;
  u16 flags;

  /// The IR moves a .b128 as two elements.
  Type elementType() const { return type == Type::B128 ? Type::B64 : type; }
  ir::Mods mods(Memory memory) const {
    return {.type = irType(type),
            .space = memory.space,
            .ordering = ordering,
            .flags = flags,
            .aux = memory.bank};
  }
};

ir::Ordering takeOrdering(Context& context, ir::MemoryOrder oneWay, bool async = false) {
  const bool mmio = context.take("mmio") && !async;
  const ir::MemoryOrder order =
      takeOrder(context, {Weak, Volatile, Relaxed, oneWay}).value_or(Weak);
  if (mmio && order != Relaxed) context.failMissing("'.relaxed'");
  if (order == Weak) return {};
  const std::optional<ir::Scope> scope = order == Volatile ? ir::Scope::System : takeScope(context);
  if (!scope) context.failMissing("a scope");
  return {order, *scope};
}

void takeEvictionPriority(Context& context) {
  context.takeAny({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
                   "L1::no_allocate"});
  context.takeAny({"L2::evict_normal", "L2::evict_first", "L2::evict_last"});
}

AccessForm takeAccess(Context& context, ir::Ordering ordering = {}, bool uncached = false) {
  const AccessForm access{takeSpace(context), context.takeType(kMemoryTypes), takeLanes(context),
                          ordering, uncached ? ir::kUncached : u16{0}};
  if (access.lanes * bitsOf(access.type) > (access.type == Type::B128 ? 128 : kMaxAccessBits)) {
    context.fail("the vector is too wide");
  }
  return access;
}

/// A bit for each element that is not `_`, if a 256-bit vector has any that are. They are not
/// accessed.
std::optional<u32> partialMask(const AccessForm& access, std::span<const Operand> elements) {
  u32 mask = 0;
  for (u32 i = 0; i < elements.size(); ++i)
    mask |= elements[i].kind != Operand::Kind::Sink ? 1U << i : 0;
  const bool wide = access.lanes * bitsOf(access.type) == kMaxAccessBits;
  return wide && mask != lowBits(access.lanes) ? std::optional(mask) : std::nullopt;
}

/// One element of an access to a .param variable that is held in registers.
class ParameterField {
 public:
  ParameterField(Context& context, const Operand& address, const Symbol& parameter, Type type,
                 u32 element)
      : builder_(context.builder()), bits_(bitsOf(type)) {
    const u64 offset = constantOffset(context, address, parameter) + element * bytesOf(type);
    const u64 size = parameter.declaration->size;
    if (offset >= size || bytesOf(type) > size - offset) {
      context.fail(address, "this access is outside " + quoted(parameter.declaration->name));
    }
    const u32 wordBits = ir::bitsOf(parameter.registers[0].cls);
    if (offset * 8 % std::min(bits_, wordBits) != 0)
      context.fail(address, "this access is misaligned");
    words_ =
        std::span(parameter.registers).subspan(offset * 8 / wordBits, bits_ > wordBits ? 2 : 1);
    shift_ = static_cast<u32>(offset * 8 % wordBits);
  }

  ir::Operand load() const {
    if (words_.size() == 2) return packFields(builder_, words_, 32);
    return extractField(builder_, words_[0], shift_, bits_);
  }

  void store(ir::Operand value) const {
    if (words_.size() == 1) {
      return builder_.assign(words_[0], insertField(builder_, words_[0], shift_, bits_, value));
    }
    builder_.assign(words_[0], extractField(builder_, value, 0, 32));
    builder_.assign(words_[1], extractField(builder_, value, 32, 32));
  }

 private:
  ir::Builder& builder_;
  std::span<const ir::Operand> words_;
  u32 shift_ = 0;
  u32 bits_;
};

const Symbol* findParameterInRegisters(Context& context, const Operand& address,
                                       const AccessForm& access) {
  if (access.space.space != Space::Param) return nullptr;
  if (address.kind != Operand::Kind::Address && !address.subscripted) return nullptr;
  const Symbol* variable = findVariable(context, address, access.space);
  return variable && variable->home == Symbol::Home::Registers ? variable : nullptr;
}

void loadParameter(Context& context, const AccessForm& access, const Symbol& parameter) {
  const auto field = [&](u32 element) {
    return ParameterField(context, context.operand(1), parameter, access.elementType(), element)
        .load();
  };
  if (access.type == Type::B128) {
    const std::array halves = context.halves(context.operand(0));
    for (const u32 half : {0U, 1U}) context.builder().assign(halves[half], field(half));
    return;
  }
  u32 element = 0;
  for (const Operand& result : context.elements(context.operand(0), access.lanes)) {
    context.write(result, access.type, field(element++), Fit::Wider);
  }
}

void loadMemory(Context& context, const AccessForm& access) {
  ir::Builder& builder = context.builder();
  const Address address = readAddress(context, context.operand(1), access.space);
  const ir::Mods mods = access.mods(address.memory);
  if (access.type == Type::B128) {
    const auto [low, high] = context.halves(context.operand(0));
    return builder.emit(Op::Load, mods, {low, high}, {address.base, address.offset});
  }
  std::vector<ir::Operand> dsts;
  std::vector<Context::Register> narrow;
  const std::vector<Operand> results = context.elements(context.operand(0), access.lanes);
  const std::optional<u32> mask = partialMask(access, results);
  for (const Operand& result : results) {
    if (result.kind == Operand::Kind::Sink) {
      if (!mask) dsts.push_back(builder.reg(ir::classOf(mods.type)));
      continue;
    }
    const std::optional<Context::Register> found =
        context.findRegister(result, access.type, Fit::Wider);
    if (!found) context.failExpected(result, "a register");
    dsts.push_back(found->reg);
    if (isSigned(access.type) && bitsOf(found->declared) < 32) narrow.push_back(*found);
  }
  if (mask) return ir::recipes::accessElements(builder, Op::Load, mods, address, *mask, dsts);
  builder.emit(Op::Load, mods, std::move(dsts), {address.base, address.offset});
  // The load has extended the sign past the width of these registers.
  for (const auto& [reg, declared] : narrow)
    builder.assign(reg, truncate(builder, reg, 32, bitsOf(declared)));
}

void load(Context& context, const AccessForm& access) {
  if (const Symbol* parameter = findParameterInRegisters(context, context.operand(1), access)) {
    return loadParameter(context, access, *parameter);
  }
  loadMemory(context, access);
}

void lowerLoad(Context& context) {
  ir::Ordering ordering = takeOrdering(context, Acquire);
  const std::string_view cache = context.takeAny({"ca", "cg", "cs", "lu", "cv"});
  if (cache == "cv" && !ordering.isStrong()) ordering.order = Relaxed;
  takeEvictionPriority(context);
  context.takeAny({"L2::64B", "L2::128B", "L2::256B"});
  context.take("proxy::readonly");
  takeCachePolicy(context, 2);
  const AccessForm access = takeAccess(context, ordering, cache == "cg");
  if (access.space.space == Space::Param)
    context.function().origin().kind = ir::InstructionKind::Move;
  if (access.space.space == Space::Global) context.take("nc");
  load(context, access);
}

void lowerUniformLoad(Context& context) { load(context, takeAccess(context)); }

std::vector<ir::Operand> readStored(Context& context, const AccessForm& access, bool exact) {
  if (access.type == Type::B128) {
    const auto [low, high] = context.halves(context.operand(1));
    return {low, high};
  }
  std::vector<ir::Operand> values;
  const std::vector<Operand> sources = context.elements(context.operand(1), access.lanes);
  const bool partial = !exact && partialMask(access, sources);
  for (const Operand& source : sources) {
    if (partial && source.kind == Operand::Kind::Sink) continue;
    // A store to memory takes the low bits of a wider register by itself.
    const auto found = exact ? std::nullopt : context.findRegister(source, access.type, Fit::Wider);
    const bool asItIs = found && found->reg.cls == ir::classOf(irType(access.type));
    values.push_back(asItIs ? found->reg : context.read(source, access.type, Fit::Wider));
  }
  return values;
}

void lowerBulkStore(Context& context) {
  constexpr u64 kMostBytes = 1 << 24;
  context.take("weak");
  const Address place = readAddress(context, context.operand(0),
                                    {context.take("shared::cta") ? Space::Shared : Space::Generic});
  const ir::Operand bytes = context.read(1, Type::B32, Fit::Wider);
  if (!bytes.isReg && (bytes.bits % sizeof(u64) != 0 || bytes.bits > kMostBytes))
    context.fail(context.operand(1), "the size must be a multiple of 8, and at most 16777216");
  if (context.immediate(2) != 0) context.fail(context.operand(2), "the value must be 0");
  ir::recipes::clear(context.builder(), place, bytes);
}

void lowerStore(Context& context) {
  // One that releases to global memory may complete later than it does here.
  const bool async = context.take("async");
  if (async && !context.has("release")) return lowerAsyncStore(context);
  if (context.take("bulk")) return lowerBulkStore(context);
  const ir::Ordering ordering = takeOrdering(context, Release, async);
  const std::string_view cache = context.takeAny({"wb", "cg", "cs", "wt"});
  takeEvictionPriority(context);
  takeCachePolicy(context, 2);
  const AccessForm access = takeAccess(context, ordering, cache == "cg" || cache == "wt");

  const Operand& target = context.operand(0);
  if (const Symbol* parameter = findParameterInRegisters(context, target, access)) {
    u32 element = 0;
    for (const ir::Operand value : readStored(context, access, true)) {
      ParameterField(context, target, *parameter, access.elementType(), element++).store(value);
    }
    return;
  }
  const Address address = readAddress(context, target, access.space);
  if (address.memory.space == ir::Space::Const) context.fail(target, "this memory is read-only");
  std::vector<ir::Operand> srcs = readStored(context, access, false);
  if (srcs.size() < access.lanes) {
    const u32 mask = *partialMask(access, context.elements(context.operand(1), access.lanes));
    return ir::recipes::accessElements(context.builder(), Op::Store, access.mods(address.memory),
                                       address, mask, srcs);
  }
  srcs.insert(srcs.begin(), {address.base, address.offset});
  context.builder().emit(Op::Store, access.mods(address.memory), {}, std::move(srcs));
}

constexpr Opcode kOpcodes[] = {
    {"ld", lowerLoad},
    {"ldu", lowerUniformLoad},
    {"st", lowerStore},
};

}  // namespace

std::span<const Opcode> memoryOpcodes() { return kOpcodes; }

}  // namespace margay::ptx

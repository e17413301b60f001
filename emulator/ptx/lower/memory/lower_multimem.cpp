// The instructions for the addresses of multicast objects. No such object can be made, so these do
// what an H100 does at any other address: stores and reductions are ordinary, and a load faults.
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

using enum ir::MemoryOrder;

/// Elements are only moved, so only their width matters, and the type of a decimal constant.
Type takeElementType(Context& context) {
  if (!context.takeAny({"e4m3x4", "e5m2x4"}).empty()) return Type::B32;
  const TypeSet types{Type::B32,  Type::B64,    Type::U32,  Type::U64,   Type::S32,    Type::S64,
                      Type::F16,  Type::F16x2,  Type::BF16, Type::F32,   Type::BF16x2, Type::F64,
                      Type::E4M3, Type::E4M3x2, Type::E5M2, Type::E5M2x2};
  const Type type = context.takeType(types);
  return type == Type::F32 || type == Type::F64 ? type : untypedOf(bitsOf(type));
}

struct Access {
  Access(Context& context, ir::MemoryOrder oneWay, size_t addressAt, size_t dataAt)
      : ordering{takeOrder(context, {Weak, Relaxed, oneWay}).value_or(Weak),
                 takeScope(context).value_or(ir::Scope::System)},
        type(takeElementType(context)),
        elements(context.elements(context.operand(dataAt), takeLanes(context))),
        address(readAddress(context, context.operand(addressAt),
                            {context.take("global") ? Space::Global : Space::Generic})) {
    const size_t bits = elements.size() * bitsOf(type);
    if (bits < 32 || bits > 128) context.fail("it moves 32, 64 or 128 bits");
  }

  ir::Ordering ordering;
  Type type;
  std::vector<Operand> elements;
  Address address;
};

void lowerStore(Context& context) {
  const Access access(context, Release, 0, 1);
  std::vector<ir::Operand> sources{access.address.base, access.address.offset};
  for (const Operand& element : access.elements)
    sources.push_back(context.read(element, access.type));
  const ir::Mods mods{.type = irType(access.type),
                      .space = access.address.memory.space,
                      .ordering = access.ordering};
  context.builder().emit(ir::Op::Store, mods, {}, std::move(sources));
}

void lowerReducingLoad(Context& context) {
  if (context.takeAny({"add", "min", "max", "and", "or", "xor"}).empty())
    context.failMissing("an operation");
  context.takeAny({"acc::f32", "acc::f16"});
  const Access access(context, Acquire, 1, 0);
  context.builder().emit(ir::Op::Trap, {.aux = static_cast<u32>(ir::TrapKind::NotMulticast)}, {},
                         {});
  for (const Operand& element : access.elements)
    context.write(element, access.type, ir::Operand::imm(classOf(irType(access.type)), 0));
}

void lowerMultimem(Context& context) {
  const std::string_view kind = context.takeAny({"ld_reduce", "st", "red", "cp"});
  if (kind.empty()) context.failMissing(".ld_reduce, .st, .red or .cp");
  if (kind == "ld_reduce") return lowerReducingLoad(context);
  if (kind == "st" && !context.has("async")) return lowerStore(context);
  findLowering(kind)(context);
}

constexpr Opcode kOpcodes[] = {{"multimem", lowerMultimem}};

}  // namespace

std::span<const Opcode> multimemOpcodes() { return kOpcodes; }

}  // namespace margay::ptx

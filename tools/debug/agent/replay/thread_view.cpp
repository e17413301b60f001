#include "tools/debug/agent/replay/thread_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/cubin.h"
#include "emulator/machine/fault.h"
#include "emulator/machine/memory.h"
#include "emulator/sass/translate/driver_bank.h"
#include "emulator/semantics/evaluate.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using enum ir::Type;
using machine::Access;

/// What may follow a register's name and a dot, to read its bits as another type.
constexpr std::pair<std::string_view, ir::Type> kViews[] = {
    {"64", U64},  {"u64", U64}, {"s64", S64}, {"f64", F64},
    {"u32", U32}, {"s32", S32}, {"f32", F32}, {"f16", F16}};

u64 wordOf(std::span<const std::byte> bytes) {
  u64 bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

Value number(u64 value) { return {{S32}, value}; }

}  // namespace

std::string ThreadView::name() const {
  return fmt::format("block {} thread {}",
                     machine::toString(replay_.launch().grid.at(thread_.block)),
                     machine::toString(replay_.launch().block.at(thread_.index)));
}

const WarpState& ThreadView::warp() const {
  const WarpState* state = replay_.find(thread_);
  if (state == nullptr) throw CommandError(name() + " is not running");
  return *state;
}

const machine::Strand* ThreadView::strand() const {
  for (const machine::Strand& strand : warp().warp->strands) {
    if (machine::hasLane(strand.lanes, thread_.lane())) return &strand;
  }
  return nullptr;
}

ir::OriginId ThreadView::pc() const {
  const TracePosition& now = replay_.now();
  if (now.has(thread_)) return now.origin;
  const machine::Strand* own = replay_.find(thread_) != nullptr ? strand() : nullptr;
  if (own == nullptr) return kExited;
  if (!warp().started) return kernel_.firstFrom(0);
  const bool running = now.inWarpOf(thread_) && (own->lanes & now.lanes) != 0;
  if (!running && own->state == machine::Strand::State::Ready && own->step != nullptr) {
    const auto following = kernel_.afterWait.find(own->step->inst);
    if (following != kernel_.afterWait.end()) return following->second;
  }
  return static_cast<ir::OriginId>(registerValue(kernel_.pc.id()).bits);
}

std::vector<ir::OriginId> ThreadView::calls() const {
  const ir::OriginId origin = pc();
  if (origin == kExited) return {};
  return replay_.callsAround(warp(), thread_.lane(), origin);
}

std::vector<Frame> ThreadView::frames() const {
  std::vector<Frame> all;
  const std::vector<ir::OriginId> origins = calls();
  auto depth = static_cast<u32>(origins.size());
  for (const ir::OriginId origin : origins) {
    --depth;
    for (const SourceFrame& frame : kernel_.source.framesAt(origin))
      all.push_back({frame, origin, depth});
  }
  return all;
}

LexicalScope ThreadView::lexicalScope() const {
  return lexicalScope_.origin != ir::kNone || pc() == kExited ? lexicalScope_
                                                              : frames()[0].lexicalScope();
}

/// Registers have no type. nvcc names those of floats %f and %fd.
Value ThreadView::registerValue(ir::RegId reg) const {
  const auto& [cls, name] = kernel_.ir.registers[reg];
  const bool real = name.starts_with("%f");
  const ir::Type type = cls == ir::RegClass::Pred  ? Pred
                        : cls == ir::RegClass::B64 ? (real ? F64 : S64)
                                                   : (real ? F32 : S32);
  return {{type}, wordOf(replay_.registerBytes(warp(), reg, thread_.lane())), Place{name}};
}

std::optional<ir::RegId> ThreadView::findRegister(std::string name) const {
  if (kernel_.format.isa == Isa::Sass) {
    for (char& c : name) c = toUpper(c);
  }
  const auto& names =
      kernel_.registersAt(lexicalScope_.origin != ir::kNone ? lexicalScope_.origin : pc());
  for (const std::string& spelling : {name, '%' + name}) {
    if (const auto found = names.find(spelling); found != names.end()) return found->second;
  }
  return std::nullopt;
}

std::vector<ir::RegId> ThreadView::registersOf(const Place& place, u32 bytes) const {
  const ir::RegId first = findRegister(place.reg).value();
  if (bytes <= replay_.registerBytes(warp(), first, 0).size()) return {first};
  if (!place.highReg.empty()) return {first, findRegister(place.highReg).value()};
  const size_t digits = place.reg.find_last_not_of("0123456789") + 1;
  const auto second =
      findRegister(place.reg.substr(0, digits) +
                   std::to_string(toUnsigned(place.reg.substr(digits)).value_or(0) + 1));
  if (kernel_.format.isa == Isa::Ptx || !second)
    throw CommandError(place.reg + " has 32 bits, and is not the first of a pair");
  return {first, *second};
}

std::optional<Value> ThreadView::findBuiltIn(std::string_view name) const {
  const machine::Launch& launch = replay_.launch();
  const Dim3 thread = launch.block.at(thread_.index), block = launch.grid.at(thread_.block);
  const std::pair<std::string_view, Dim3> vectors[] = {
      {"threadIdx.", thread},    {"blockIdx.", block},    {"blockDim.", launch.block},
      {"gridDim.", launch.grid}, {"tid.", thread},        {"ctaid.", block},
      {"ntid.", launch.block},   {"nctaid.", launch.grid}};
  if (name.starts_with('%')) name.remove_prefix(1);
  for (const auto& [prefix, vector] : vectors) {
    if (name.starts_with(prefix) && name.size() == prefix.size() + 1 && name.back() >= 'x' &&
        name.back() <= 'z')
      return number(vector[static_cast<u32>(name.back() - 'x')]);
  }
  if (name == "laneid") return number(thread_.lane());
  if (name == "warpid") return number(thread_.warp());
  if (name == "RZ" || name == "URZ") return number(0);
  if (name == "PT" || name == "UPT") return Value{{Pred}, 1};
  if (name == "pc" && pc() != kExited) return number(kernel_.origin(pc()).position);
  return std::nullopt;
}

/// With no types to go by, 4 bytes are an int, 8 a long, and any other size an array of ints.
std::optional<Value> ThreadView::findVariable(const std::string& name) const {
  const auto at = [&](const Place& place, u64 size) -> Value {
    if (size > sizeof(u64) || !std::has_single_bit(size))
      return {{S32, 1, place.space, place.bank}, place.address};
    constexpr ir::Type kIntegers[] = {S8, S16, S32, S64};
    return {{kIntegers[std::countr_zero(size)]}, load(place, static_cast<u32>(size)), place};
  };
  const std::vector<Parameter>& parameters = kernel_.traits.parameters;
  constexpr std::string_view kParameter = "param";
  if (name.starts_with(kParameter)) {
    const u64 index = toUnsigned(name.substr(kParameter.size())).value_or(parameters.size());
    if (index < parameters.size()) {
      const u32 offset = kernel_.parameterStart() + parameters[index].offset;
      return at({"", ir::Space::Const, ir::kParamBank, offset}, parameters[index].size);
    }
  }
  auto symbol = std::ranges::find(kernel_.symbols, name, &Symbol::name);
  if (symbol == kernel_.symbols.end()) {
    symbol = std::ranges::find_if(
        kernel_.symbols, [&](const Symbol& each) { return each.name.ends_with("::" + name); });
  }
  if (symbol == kernel_.symbols.end()) return std::nullopt;
  return at({"", symbol->space, 0, symbol->address}, symbol->size);
}

Value ThreadView::lookUp(const std::string& spelling) const {
  const bool dollar = spelling.starts_with('$');
  const std::string name = spelling.substr(dollar ? 1 : 0);
  if (auto value = findBuiltIn(name)) return *value;
  if (auto value = findVariable(name); value && (!dollar || !findRegister(name))) return *value;
  if (const auto reg = findRegister(name)) return registerValue(*reg);
  for (const auto& [suffix, type] : kViews) {
    if (!name.ends_with('.' + std::string(suffix))) continue;
    const auto reg = findRegister(name.substr(0, name.rfind('.')));
    if (!reg) break;
    const Place place{kernel_.ir.registers[*reg].name};
    return {{type}, load(place, ir::bitsOf(type) / 8), place};
  }
  throw CommandError(fmt::format(
      "no register or device variable here is named '{}'\n  {}", printable(spelling),
      kernel_.source.info().hasVariables
          ? "info locals, info args and info registers list them; up chooses the caller's."
          : "info registers lists them, and a kernel's parameters are $param0 and so on. For the "
            "source's variables, build with nvcc -G."));
}

u64 ThreadView::load(const Place& place, u32 bytes) const {
  u64 bits = 0;
  if (!place.reg.empty()) {
    u32 shift = 0;
    for (const ir::RegId reg : registersOf(place, bytes))
      bits |= registerValue(reg).bits << std::exchange(shift, 32);
    return bits & lowBits(bytes * 8);
  }
  for (u32 index = 0; index < bytes; ++index) {
    const std::byte byte = place.space == ir::Space::Const
                               ? constantByte(place.bank, place.address + index)
                               : *locate(place, index, Access::Read);
    bits |= static_cast<u64>(byte) << index * 8;
  }
  return bits;
}

void ThreadView::store(const Place& place, u32 bytes, u64 bits) const {
  if (place.reg.empty()) {
    std::vector<std::byte*> hosts;
    for (u32 index = 0; index < bytes; ++index)
      hosts.push_back(locate(place, index, Access::Write));
    for (u32 index = 0; index < bytes; ++index)
      *hosts[index] = static_cast<std::byte>(bits >> index * 8);
    return;
  }
  const bool uniform = kernel_.format.isa == Isa::Sass && place.reg.starts_with('U');
  for (const ir::RegId reg : registersOf(place, bytes)) {
    for (const u32 lane : machine::Lanes(uniform ? kAllLanes : 1U << thread_.lane())) {
      const std::span<std::byte> row = replay_.registerBytes(warp(), reg, lane);
      std::memcpy(row.data(), &bits, row.size());
    }
    bits >>= 32;
  }
}

/// A byte of global memory that is located for writing is saved first.
std::byte* ThreadView::locate(const Place& place, u64 offset, Access access) const {
  const u64 given = place.address + offset;
  auto [space, address] = machine::resolve(place.space, given);
  if (space == ir::Space::Const && access != Access::Read)
    throw CommandError("the constant banks are read-only");
  if (space == ir::Space::Global) {
    if (address <= UINT32_MAX) address += kernel_.placement.narrowBase;
    const auto region = replay_.launch().environment->findRegion(address);
    if (region && (access == Access::Read || region->writable)) {
      if (access != Access::Read) replay_.saveOld(*region, address, 1);
      return region->host + (address - region->base);
    }
  } else if (space == ir::Space::Local) {
    if (address < warp().warp->block->cluster->localBytes)
      return machine::localByte(*warp().warp, thread_.lane(), address);
  } else if (const auto range =
                 validRangeOf(*warp().warp->block, {.space = space}, address, access);
             range.size != 0) {
    return range.at(address);
  }
  throw CommandError(fmt::format("cannot {} {} memory at {:#x}",
                                 access == Access::Read ? "read" : "write", spaceName(space),
                                 given));
}

std::byte ThreadView::constantByte(u32 bank, u64 offset) const {
  const bool machineCode = kernel_.format.isa == Isa::Sass;
  const u64 start = bank == ir::kParamBank ? kernel_.parameterStart() : 0;
  if (offset < start) {
    const auto at = static_cast<u32>(offset);
    return static_cast<std::byte>(driverWord(at / 4 * 4) >> at % 4 * 8);
  }
  const bool users = bank == ir::kBankCount ||
                     (machineCode && bank == cubin::userBank(kernel_.format.architecture));
  const std::span<const std::byte> bytes = replay_.launch().banks[users ? ir::kUserBank : bank];
  if (offset - start >= bytes.size()) {
    throw CommandError(
        fmt::format("cannot read offset {:#x} of that constant bank, which has {} bytes", offset,
                    start + bytes.size()));
  }
  return bytes[offset - start];
}

/// The driver's part of the bank is kept nowhere, so this evaluates the ops that stand for a word.
u32 ThreadView::driverWord(u32 offset) const {
  const sass::Entry entry{.architecture = kernel_.format.architecture,
                          .sharedBytes = kernel_.ir.sharedBytes,
                          .constants = kernel_.placement.constants,
                          .parameterBase = kernel_.parameterStart()};
  sass::DriverBank bank(entry);
  ir::Body body;
  ir::Builder builder(body);
  const ir::Operand unknown = builder.reg(ir::RegClass::B32);
  bank.setStackTop(kernel_.ir.usesStack ? unknown : ir::imm32(kernel_.ir.localBytes));
  const ir::Operand word = bank.read(builder, offset).value_or(unknown);
  if (word == unknown)
    throw CommandError(fmt::format("the value of c[0x0][{:#x}] is not known", offset));
  std::vector<u64> values(body.registers.size());
  const auto valueOf = [&](const ir::Operand& v) { return v.isReg ? values[v.id()] : v.bits; };
  for (ir::Inst& inst : body.blocks[0].insts) {
    inst.srcs.resize(3);
    values[inst.dsts[0].id()] =
        inst.op == ir::Op::Special
            ? machine::blockSpecial(*warp().warp->block, inst.mods.as<ir::Special>())
            : semantics::evaluate(inst.op, inst.mods, valueOf(inst.srcs[0]), valueOf(inst.srcs[1]),
                                  valueOf(inst.srcs[2]));
  }
  return static_cast<u32>(valueOf(word));
}

}  // namespace margay::tools::debug

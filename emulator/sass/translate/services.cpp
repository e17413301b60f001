#include "emulator/sass/translate/services.h"

#include "emulator/ir/device_calls.h"
#include "emulator/ir/texture_mods.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/grid_groups.h"
#include "emulator/recipes/narrow_addresses.h"
#include "emulator/sass/lower/context.h"

namespace margay::sass {
namespace {

/// In a signature, `l` stands for a pointer, `z` for a size, `w` for a word of 32 bits, and
/// `+` for another word of the same struct.
struct ServiceEntry {
  std::string_view name;
  ir::Service service;
  std::string_view parameters;
  std::string_view result;
  std::optional<ir::DeviceCall> deviceCall;
  const ir::recipes::GridCall* gridCall = nullptr;
};

constexpr ServiceEntry kServices[] = {
    {"vprintf", ir::Service::Printf, "ll", "w"},
    {"malloc", ir::Service::Malloc, "z", "l"},
    {"free", ir::Service::Free, "l", ""},
    {"__assertfail", ir::Service::AssertFail, "llwlz", ""},
};

constexpr u32 kStackPointer = 1, kFirstArgument = 4, kArgumentEnd = 16;

/// Each argument takes the first free registers from R4 to R15 that hold all of it, so a word may
/// fill the gap before a pair. One that finds none goes on the stack.
class ArgumentReader {
 public:
  explicit ArgumentReader(KernelState& kernel) : kernel_(kernel) {}

  std::vector<Expr> take(u32 count, u32 alignment) {
    ir::Builder& builder = kernel_.builder();
    u32 first = kFirstArgument;
    while (first + count <= kArgumentEnd && (taken_ >> first & lowBits(count)) != 0)
      first += alignment;
    std::vector<Expr> words;
    if (first + count <= kArgumentEnd) {
      taken_ |= lowBits(count) << first;
      while (words.size() < count)
        words.emplace_back(builder, Type::U32, kernel_.reg(OperandKind::Register, first++));
      return words;
    }
    stackWords_ = alignUp(stackWords_, alignment);
    while (words.size() < count) {
      const ir::Operand base = kernel_.reg(OperandKind::Register, kStackPointer);
      words.emplace_back(builder, Type::U32,
                         builder.value(ir::Op::Load, {.type = Type::U32, .space = ir::Space::Local},
                                       {base, ir::imm32(4 * stackWords_++)}));
    }
    return words;
  }

 private:
  KernelState& kernel_;
  u64 taken_ = 0;
  u32 stackWords_ = 0;
};

/// From sm_90, a lookup with gradients in three dimensions is a call, whose name spells its form.
struct GradientLookup {
  ir::Geometry geometry;
  bool halves, offsets;
};

std::optional<GradientLookup> findGradientLookup(std::string_view name) {
  const auto take = [&](std::string_view part) {
    const bool found = name.starts_with(part);
    if (found) name.remove_prefix(part.size());
    return found;
  };
  if (!take("__cuda_syscall_tex_grad_")) return std::nullopt;
  take("pred_");
  const ir::Geometry geometry = take("3d")      ? ir::Geometry::Volume
                                : take("cube")  ? ir::Geometry::Cube
                                : take("acube") ? ir::Geometry::LayeredCube
                                                : ir::Geometry::Line;
  const bool halves = take("_v4_f16");
  const bool typed = halves || take("_v4_f32") || take("_v4_u32") || take("_v4_s32");
  if (geometry == ir::Geometry::Line || !typed || !take("_f32")) return std::nullopt;
  const bool offsets = take("_offset");
  take("_depth_compare");  // No texture object can turn the comparison on.
  return name.empty() ? std::optional(GradientLookup{geometry, halves, offsets}) : std::nullopt;
}

/// It takes a handle and vectors of four words, and gives whether the texel is resident and then
/// the texel.
void callGradientLookup(KernelState& kernel, const GradientLookup& lookup) {
  using Sources = ir::TextureSources;
  ir::Builder& builder = kernel.builder();
  ArgumentReader reader(kernel);
  std::vector<ir::Operand> sources(Sources::kCount, ir::imm32(0));
  const std::vector<Expr> handle = reader.take(2, 2);
  sources[Sources::kHandle] = pack(handle[0], handle[1]).operand();
  const auto read = [&](u32 first, u32 count) {
    const std::vector<Expr> words = reader.take(4, 4);
    for (u32 i = 0; i < count; ++i) sources[first + i] = words[i].operand();
  };
  isLayered(lookup.geometry) ? read(Sources::kLayer, 4) : read(Sources::kPosition, 3);
  read(Sources::kGradientX, 3);
  read(Sources::kGradientY, 3);
  if (lookup.offsets) read(Sources::kOffset, 3);

  std::vector<ir::Operand> texel(4);
  for (ir::Operand& channel : texel) channel = builder.reg(ir::RegClass::B32);
  const ir::TextureMods mods{lookup.geometry, ir::LevelMode::Gradients};
  builder.emit(ir::Op::TextureSample, {.aux = toAux(mods)}, texel, std::move(sources));
  if (lookup.halves) {
    const auto pair = [&](size_t first) {
      const Expr low = Expr(builder, Type::F32, texel[first]).convert(Type::F16);
      const Expr high = Expr(builder, Type::F32, texel[first + 1]).convert(Type::F16);
      return ir::recipes::packElements(low, high, 16).operand();
    };
    texel = {pair(0), pair(2)};
  }
  texel.insert(texel.begin(), ir::imm32(1));
  for (u32 i = 0; i < texel.size(); ++i)
    kernel.assign(OperandKind::Register, kFirstArgument + i, texel[i]);
}

std::optional<ServiceEntry> findService(std::string_view name) {
  if (const ir::DeviceCallEntry* entry = ir::findDeviceCall(name)) {
    return ServiceEntry{name, ir::Service::DeviceRuntime, entry->arguments, entry->result,
                        entry->call};
  }
  if (const ir::recipes::GridCall* entry = ir::recipes::findGridCall(name))
    return ServiceEntry{name, ir::Service::DeviceRuntime, entry->arguments, entry->result, {},
                        entry};
  const auto* found = std::ranges::find(kServices, name, &ServiceEntry::name);
  return found != std::end(kServices) ? std::optional(*found) : std::nullopt;
}

}  // namespace

bool isService(const Callee& function) {
  if (!function.defined && findGradientLookup(function.name)) return true;
  const std::optional<ServiceEntry> entry = findService(function.name);
  return entry && (!function.defined || entry->service == ir::Service::DeviceRuntime);
}

void callService(KernelState& kernel, std::string_view name, u32 pointerBytes) {
  if (const std::optional<GradientLookup> lookup = findGradientLookup(name))
    return callGradientLookup(kernel, *lookup);
  const ServiceEntry entry = findService(name).value();
  ir::Builder& builder = kernel.builder();
  const auto isWide = [&](char letter) { return letter != 'w' && pointerBytes == 8; };

  const ir::recipes::NarrowAddresses narrow(kernel.narrowBase());
  std::vector<ir::Operand> arguments;
  if (entry.deviceCall) arguments.push_back(ir::imm32(static_cast<u32>(*entry.deviceCall)));
  ArgumentReader reader(kernel);
  for (std::string_view left = entry.parameters; !left.empty();) {
    const char letter = left[0];
    const size_t count = std::min(left.find_first_not_of('+', 1), left.size());
    left.remove_prefix(count);
    if (isWide(letter)) {
      const std::vector<Expr> pair = reader.take(2, 2);
      arguments.push_back(pack(pair[0], pair[1]).operand());
      continue;
    }
    for (const Expr& word : reader.take(static_cast<u32>(count), 1))
      arguments.push_back(letter == 'l' ? narrow.widenGeneric(builder, word.operand())
                                        : word.operand());
  }
  if (entry.service == ir::Service::Printf && pointerBytes == 4)
    arguments.push_back(ir::imm64(kernel.narrowBase()));
  const ir::Mods mods{.aux = static_cast<u32>(entry.service)};
  if (entry.result.empty()) return builder.emit(ir::Op::Service, mods, {}, std::move(arguments));

  const Expr result(builder, Type::U64, builder.reg(ir::RegClass::B64));
  if (entry.gridCall != nullptr) {
    const ir::Operand value = entry.gridCall->emit(builder, arguments);
    builder.assign(result.operand(),
                   Expr(builder, typeOf(value.cls), value).to(Type::U64).operand());
  } else {
    builder.emit(ir::Op::Service, mods, {result.operand()}, std::move(arguments));
  }
  kernel.assign(OperandKind::Register, kFirstArgument, lowWord(result).operand());
  if (isWide(entry.result[0])) {
    kernel.assign(OperandKind::Register, kFirstArgument + 1, highWord(result).operand());
  }
}

}  // namespace margay::sass

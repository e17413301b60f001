#include "emulator/binary/cubin_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace margay::cubin {
namespace {

/// The others are hints to the driver and to tools.
enum class Attribute : u8 {
  MaxThreads = 0x05,
  ParameterBank = 0x0a,
  RequiredThreads = 0x10,
  FrameSize = 0x11,
  MinStackSize = 0x12,
  Parameter = 0x17,
  RegisterCount = 0x2f,
  BranchTargets = 0x34,
  RequiredCluster = 0x3d,
  ExplicitCluster = 0x3e,
  MaxClusterBlocks = 0x3f,
  LargeParameter = 0x45,
  BlocksAreClusters = 0x5b,
};

constexpr u8 kFormatWithPayload = 4;
constexpr u32 kParameterSizeShift = 18;
constexpr u32 kUnknownSize = ~u32{0};
constexpr u32 kMaxRegisters = 255;

/// Calls `visit(attribute, payload)` for each record.
template <class Visit>
void forEachRecord(const elf::Section& section, Visit visit) {
  for (Cursor cursor = section.cursor(); !cursor.atEnd();) {
    const auto format = cursor.read<u8>();
    const auto attribute = cursor.read<Attribute>();
    if (format == 0 || format > kFormatWithPayload) {
      cursor.fail(fmt::format("the record at offset {:#x} has the unknown format {}",
                              cursor.position() - 2, format));
    }
    visit(attribute, cursor.split(format == kFormatWithPayload ? cursor.read<u16>() : sizeof(u16)));
  }
}

const elf::Symbol& readSymbol(const Cubin& cubin, Cursor& payload) {
  const auto index = payload.read<u32>();
  if (index >= cubin.symbols.size()) {
    payload.fail(fmt::format("it refers to symbol {}, of {}", index, cubin.symbols.size()));
  }
  return cubin.symbols[index];
}

Dim3 readSize(Cursor& payload) {
  const Dim3 size{payload.read<u32>(), payload.read<u32>(), payload.read<u32>()};
  if (size.x == 0 || size.y == 0 || size.z == 0) payload.fail("a launch bound is zero");
  return size;
}

/// Reads `symbol, value` into that function's field.
void readMeasure(Cubin& cubin, Cursor& payload, u32 Function::*field, u64 limit) {
  const elf::Symbol& symbol = readSymbol(cubin, payload);
  const auto value = payload.read<u32>();
  const auto found = cubin.functions.find({symbol.section, symbol.value});
  if (found == cubin.functions.end() || value == kUnknownSize || isDiscardedCopy(symbol)) return;
  if (value > limit) {
    payload.fail(fmt::format("{} asks for {}, and the limit is {}", symbol.name, value, limit));
  }
  found->second.*field = value;
}

void readModuleInfo(Cubin& cubin, const elf::Section& section) {
  forEachRecord(section, [&](Attribute attribute, Cursor payload) {
    if (attribute == Attribute::RegisterCount) {
      readMeasure(cubin, payload, &Function::registers, kMaxRegisters);
    } else if (attribute == Attribute::FrameSize) {
      readMeasure(cubin, payload, &Function::frameBytes, kMaxStackBytes);
    } else if (attribute == Attribute::MinStackSize) {
      readMeasure(cubin, payload, &Function::stackBytes, kMaxStackBytes);
    }
  });
}

void readBranchTargets(Text& text, Cursor& payload) {
  while (!payload.atEnd()) {
    std::vector<u64>& targets = text.branchTargets[payload.read<u32>()];
    for (u32 count = payload.skip(sizeof(u32)).read<u32>(); count > 0; --count) {
      targets.push_back(payload.read<u32>());
    }
  }
}

void readParameter(std::map<u32, Parameter>& parameters, Attribute attribute, Cursor& payload) {
  const u32 ordinal = payload.skip(sizeof(u32)).read<u16>();
  const u32 offset = payload.read<u16>();
  const auto word = payload.read<u32>();
  parameters[ordinal] = {
      offset, attribute == Attribute::Parameter ? word >> kParameterSizeShift : word & 0xffff};
}

void readFunctionInfo(Cubin& cubin, const elf::Section& section) {
  Text& text = ownerOf(cubin, section);
  const auto found = cubin.functions.find({section.info, 0});
  if (found == cubin.functions.end()) section.fail("it describes no function");
  Function& function = found->second;
  if (std::exchange(function.described, true)) section.fail("it is its function's second");
  LaunchBounds& bounds = function.bounds;
  std::map<u32, Parameter> parameters;
  u32 parameterBytes = 0;
  forEachRecord(section, [&](Attribute attribute, Cursor payload) {
    switch (attribute) {
      case Attribute::MaxThreads: bounds.maxThreads = readSize(payload); break;
      case Attribute::RequiredThreads: bounds.requiredThreads = readSize(payload); break;
      case Attribute::RequiredCluster: bounds.requiredCluster = readSize(payload); break;
      case Attribute::ExplicitCluster: bounds.needsCluster = true; break;
      case Attribute::BlocksAreClusters: bounds.blocksAreClusters = true; break;
      case Attribute::MaxClusterBlocks: bounds.maxClusterBlocks = payload.read<u32>(); break;
      case Attribute::BranchTargets: readBranchTargets(text, payload); break;
      case Attribute::Parameter:
      case Attribute::LargeParameter: readParameter(parameters, attribute, payload); break;
      case Attribute::ParameterBank:
        function.parameterBase = payload.skip(sizeof(u32)).read<u16>();
        parameterBytes = payload.read<u16>();
        break;
      default: break;
    }
  });
  for (const auto& [ordinal, parameter] : parameters) {
    if (ordinal != function.parameters.size() ||
        parameter.offset + parameter.size > parameterBytes) {
      section.fail(fmt::format("parameter {} is missing, or outside the {} bytes of parameters",
                               function.parameters.size(), parameterBytes));
    }
    function.parameters.push_back(parameter);
  }
}

}  // namespace

Text& ownerOf(Cubin& cubin, const elf::Section& section) {
  const auto found = cubin.texts.find(section.info);
  if (found == cubin.texts.end()) {
    section.fail(fmt::format("it belongs to section {}, which holds no code", section.info));
  }
  return found->second;
}

bool isDiscardedCopy(const elf::Symbol& symbol) {
  return symbol.name.starts_with('$') && symbol.value == 0 && symbol.size == 0;
}

CodeTarget targetOf(const Cubin& cubin) {
  // The mark of an `a` target is among the header's flags until CUDA 13, and then a record.
  constexpr u32 kOldAbiFlag = 0x800, kNewAbiFlag = 0x8;
  constexpr Attribute kSpecificRecord{0x09};
  bool specific = (cubin.file.flags & (cubin.file.abiVersion < 8 ? kOldAbiFlag : kNewAbiFlag)) != 0;
  if (const elf::Section* section = cubin.file.find(".nv.compat")) {
    forEachRecord(*section, [&](Attribute attribute, Cursor payload) {
      if (attribute == kSpecificRecord) specific = payload.read<u8>() != 0;
    });
  }
  using enum CodeTarget::Features;
  return {cubin.architecture, specific && cubin.architecture >= 90 ? Specific : Portable};
}

void readInfo(Cubin& cubin) {
  for (const elf::Section& section : cubin.file.sections) {
    if (section.name == ".nv.info") {
      readModuleInfo(cubin, section);
    } else if (section.name.starts_with(".nv.info.")) {
      readFunctionInfo(cubin, section);
    }
  }
  for (auto& [entry, function] : cubin.functions) {
    function.stackBytes = std::max(function.stackBytes, function.frameBytes);
  }
}

}  // namespace margay::cubin

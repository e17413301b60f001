// What the profiler counts of one kernel. The program keeps each in a file, for the margay command.
#pragma once

#include <algorithm>

#include "emulator/module.h"

namespace margay::tools::profile {

/// Of an instruction, or a sum over several.
struct Counts {
  u64 executions = 0;    ///< By warps, or by the parts of one that has diverged.
  u64 lanes = 0;         ///< The threads that reached it.
  u64 enabledLanes = 0;  ///< Those whose guard held.
  u64 divergent = 0;     ///< Executions after which the lanes went different ways.
  u64 globalRequests = 0;
  u64 globalSectors = 0;  ///< Of 32 bytes.
  u64 idealSectors = 0;   ///< The fewest that the same bytes could lie in.
  u64 sharedRequests = 0;
  u64 bankConflicts = 0;  ///< Passes over shared memory beyond those that the size needs.

  struct Field {
    const char* name;
    u64 Counts::*member;
  };
  /// Named as in JSON.
  static constexpr Field kFields[] = {
      {"executions", &Counts::executions},          {"active_lanes", &Counts::lanes},
      {"enabled_lanes", &Counts::enabledLanes},     {"divergent_branches", &Counts::divergent},
      {"global_requests", &Counts::globalRequests}, {"global_sectors", &Counts::globalSectors},
      {"ideal_sectors", &Counts::idealSectors},     {"shared_requests", &Counts::sharedRequests},
      {"bank_conflicts", &Counts::bankConflicts}};

  void add(const Counts& other) {
    for (const Field& field : kFields) this->*field.member += other.*field.member;
  }
  /// The work that better code would not need: extra sectors, extra passes, and splits.
  u64 waste() const { return globalSectors - idealSectors + bankConflicts + divergent; }
};

struct SourceLine {
  u32 file = ir::kNone;
  u32 line = 0;
};

struct InstructionRecord {
  u32 function = 0;
  u32 position = 0;
  u32 file = ir::kNone;
  u32 line = 0;
  std::string text;
  std::vector<SourceLine> calls;  ///< Those that were inlined to reach it, the innermost first.
  Counts counts;

  /// The innermost of those in the outermost's file, if its own line is in another, such as a
  /// header of CUDA's. Otherwise it has no file.
  SourceLine home() const {
    if (calls.empty() || calls.back().file == file) return {};
    return *std::ranges::find(calls, calls.back().file, &SourceLine::file);
  }
  void fields(auto& visit) { visit(function, position, file, line, text, calls, counts); }
};

/// Both count threads.
struct LoopCounts {
  u32 site = 0;  ///< Its first instruction.
  u32 backEdge = 0;
  u64 entries = 0;
  u64 iterations = 0;
};

/// The launches that had one size of block and of shared memory.
struct Shape {
  Dim3 block;
  u32 dynamicSharedBytes = 0;
  u32 blocksPerSm = 0;
  double occupancy = 0;  ///< The share of an SM's warps that its blocks can fill.
  u64 launches = 0;
  u64 blocks = 0;
};

struct KernelRecord {
  void addShape(const Shape& shape) {
    const auto same = std::ranges::find_if(shapes, [&](const Shape& other) {
      return other.block == shape.block && other.dynamicSharedBytes == shape.dynamicSharedBytes;
    });
    if (same == shapes.end()) return shapes.push_back(shape);
    same->launches += shape.launches;
    same->blocks += shape.blocks;
  }
  void fields(auto& visit) {
    visit(name, binary, format, registers, estimated, sharedBytes, stackBytes, functions, files,
          sites, loops, shapes);
  }

  std::string name;    ///< Mangled.
  std::string binary;  ///< The file that it came from, if it came from one.
  CodeFormat format;
  u32 registers = 0, sharedBytes = 0, stackBytes = 0;
  bool estimated = false;  ///< Whether no cubin told the registers.
  std::vector<std::string> functions, files;
  std::vector<InstructionRecord> sites;
  std::vector<LoopCounts> loops;
  std::vector<Shape> shapes;
};

}  // namespace margay::tools::profile

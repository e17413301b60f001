// Where each instruction of a kernel is in the source, through the functions that were inlined.
#pragma once

#include "emulator/debug_info/debug_info.h"
#include "runtime/plugin/plugin.h"

namespace margay::tools {

struct SourceFrame {
  bool isInlined() const { return copy != ir::kNone; }

  std::string_view function;  ///< Mangled.
  std::string_view file;      ///< Empty if there is no line table.
  u32 line = 0;
  u32 scope = ir::kNone;  ///< The innermost one that belongs to this frame.
  u32 copy = ir::kNone;   ///< The scope of the whole function, if it was inlined.
};

class SourceMap {
 public:
  /// `program` was made from `loaded`, and outlives the map.
  SourceMap(const runtime::LoadedKernel& loaded, const ir::Program& program);

  const debug_info::KernelInfo& kernel() const { return kernel_; }
  const debug_info::Info& info() const { return *kernel_.info; }
  debug_info::Address addressOf(ir::OriginId id) const;
  /// The innermost first. The last is the function that the instruction is really in.
  std::vector<SourceFrame> framesAt(ir::OriginId id) const;

 private:
  const ir::Program& program_;
  debug_info::KernelInfo kernel_;
  std::vector<debug_info::Address> starts_;  ///< By function.
};

}  // namespace margay::tools

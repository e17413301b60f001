#include "tools/source/source_map.h"

#include "runtime/kernel/kernel.h"

namespace margay::tools {

SourceMap::SourceMap(const runtime::LoadedKernel& loaded, const ir::Program& program)
    : program_(program) {
  const auto* source = dynamic_cast<const debug_info::Source*>(&loaded.module);
  kernel_ = source != nullptr ? source->describe(loaded.kernel.name(), loaded.placement)
                              : debug_info::KernelInfo{std::make_shared<debug_info::Info>()};
  for (const std::string& function : program.functions) {
    const auto start = kernel_.starts.find(function);
    starts_.push_back(start != kernel_.starts.end() ? start->second : 0);
  }
}

debug_info::Address SourceMap::addressOf(ir::OriginId id) const {
  return starts_[program_.origins[id].function] + program_.origins[id].position;
}

std::vector<SourceFrame> SourceMap::framesAt(ir::OriginId id) const {
  const ir::Origin& origin = program_.origins[id];
  const std::string_view function = program_.functions[origin.function];
  std::vector<SourceFrame> frames{{function, {}, origin.line, info().scopeAt(addressOf(id))}};
  if (origin.file < program_.files.size()) frames[0].file = program_.files[origin.file];
  for (u32 index = frames[0].scope; index != ir::kNone; index = info().scopes[index].parent) {
    const debug_info::Scope& scope = info().scopes[index];
    if (scope.kind != debug_info::Scope::Kind::Inlined) continue;
    frames.back().function = scope.name;
    frames.back().copy = index;
    frames.push_back({function, scope.callFile, scope.callLine, scope.parent});
  }
  return frames;
}

}  // namespace margay::tools

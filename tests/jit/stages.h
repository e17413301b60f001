// Takes a fragment of PTX through the JIT's stages.
#pragma once

#include "emulator/ir/passes/passes.h"
#include "emulator/ptx/load.h"
#include "jit/compiler.h"
#include "tests/support/module_text.h"

namespace margay::test {

/// The body starts with the thread's number in %r0 and a pointer in %d2. See moduleText.
inline ir::Kernel kernelOf(const std::string& body) {
  const std::string text = moduleText("", "mov.u32 %r0, %tid.x; ld.param.u64 %d2, [out];" + body);
  return ir::prepare(ptx::load(text, "test.ptx")->lower("k", {}).program);
}

inline std::string textOf(jit::Stage wanted, const std::string& body, Dim3 block = {256}) {
  std::string result;
  const auto show = [&](jit::Stage stage, const std::string& text) {
    if (stage == wanted) result = text;
  };
  jit::compile(kernelOf(body), {block}, {.verifies = true, .show = show});
  return result;
}

}  // namespace margay::test

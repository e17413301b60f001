#include "emulator/storage/packed_kernel.h"

#include <gtest/gtest.h>

#include "emulator/interp/decoded_kernel.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/printer.h"
#include "emulator/ptx/load.h"
#include "tests/support/module_text.h"

namespace margay::storage {
namespace {

/// It has many blocks, and a loop in each hundred instructions.
ir::Kernel largeKernel() {
  const std::string part = "{ again:" + test::repeat("mad.lo.u64 %d0, %d0, %d0, %d2;", 100) +
                           "setp.lt.u64 %p0, %d0, %d2; @%p0 bra again; }";
  const std::string text =
      test::moduleText("", "ld.param.u64 %d2, [out];" + test::repeat(part, 20));
  return ir::prepare(ptx::load(text, "test.ptx")->lower("k", {}).program);
}

std::string textOf(const ir::Kernel& kernel) { return ir::print(kernel, kernel.origins); }

TEST(PackedKernel, UnpacksToWhatItWas) {
  const ir::Kernel kernel = largeKernel();
  const PackedKernel packed(PackedKernel::pack(kernel));
  EXPECT_EQ(textOf(packed.unpack()), textOf(kernel));
  EXPECT_EQ(textOf(packed.outline().whole()), textOf(kernel));
}

TEST(PackedKernel, HasAnOutlineWithTheLoopsAndNoCode) {
  const PackedKernel packed(PackedKernel::pack(largeKernel()));
  const ir::Kernel& outline = packed.outline();
  EXPECT_EQ(outline.name, "k");
  EXPECT_EQ(outline.loops.size(), 20U);
  EXPECT_TRUE(outline.blocks.empty() && outline.registers.empty() && outline.origins.empty());
}

TEST(PackedKernel, IsDecodedOnlyWhereItIsReached) {
  const ir::Kernel kernel = largeKernel();
  const PackedKernel packed(PackedKernel::pack(kernel));
  u32 decodings = 0;
  const interp::DecodedKernel decoded(
      packed, interp::layOutRegisters(kernel, interp::DeadRegisters::Reused),
      [&](const std::function<void()>& decode) {
        ++decodings;
        decode();
      });
  const ir::Loop& last = kernel.loops.back();
  EXPECT_EQ(decoded.block(last.latch).loop->header, last.header);
  decoded.block(last.latch);
  EXPECT_EQ(decodings, 1U);
  for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id)
    EXPECT_EQ(decoded.block(id).end - decoded.block(id).begin, std::ssize(kernel.blocks[id].insts));
  EXPECT_GT(decodings, 4U);
}

}  // namespace
}  // namespace margay::storage

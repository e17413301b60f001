// Kernels whose threads each walk a list are compiled to scalar code, a lane after another.
#include <gtest/gtest.h>

#include <random>

#include "emulator/ir/passes/passes.h"
#include "emulator/ptx/load.h"
#include "jit/compiler.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

/// Like a sparse matrix times a vector, in integers. A row that is empty leaves its result alone.
const std::string kProduct = R"(.version 8.0 .target sm_90 .address_size 64
  .entry k(.param .u64 starts, .param .u64 columns, .param .u64 x, .param .u64 y, .param .u32 n) {
    .reg .b32 %row, %n, %j, %end, %sum, %r<3>; .reg .b64 %starts, %columns, %x, %y, %a;
    .reg .pred %p;
    ld.param.u64 %starts, [starts]; ld.param.u64 %columns, [columns];
    ld.param.u64 %x, [x]; ld.param.u64 %y, [y]; ld.param.u32 %n, [n];
    mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.y; mov.u32 %r2, %tid.y;
    mad.lo.u32 %row, %r0, %r1, %r2;
    mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %row, %row, %r1, %r2;
    setp.ge.u32 %p, %row, %n; @%p ret;
    mad.wide.u32 %a, %row, 4, %starts; ld.global.u32 %j, [%a]; ld.global.u32 %end, [%a + 4];
    setp.ge.u32 %p, %j, %end; @%p ret;
    mov.u32 %sum, %row;
    L: mad.wide.u32 %a, %j, 4, %columns; ld.global.s32 %r0, [%a];
    ld.global.u32 %r1, [%a + 4]; add.u32 %sum, %sum, %r1;
    ld.global.u32 %r1, [%a + 8]; add.u32 %sum, %sum, %r1;
    ld.global.u32 %r1, [%a + 12]; add.u32 %sum, %sum, %r1;
    mad.wide.s32 %a, %r0, 4, %x; ld.global.u32 %r1, [%a]; mad.lo.u32 %sum, %sum, 3, %r1;
    add.u32 %j, %j, 1; setp.lt.u32 %p, %j, %end; @%p bra L;
    mad.wide.u32 %a, %row, 4, %y; st.global.u32 [%a], %sum;
  })";

class SerialLanes : public testing::Test {
 protected:
  static constexpr u32 kRows = 333, kWidth = 50;

  void SetUp() override {
    std::mt19937 random(1);
    for (u32& element : x_) element = random();
    for (u32 row = 0; row < kRows; ++row) {
      for (u32 left = random() % 12; left != 0; --left) columns_.push_back(random() % kWidth);
      starts_.push_back(columns_.size());
    }
    columns_.insert(columns_.end(), {1, 2, 3});
  }

  std::vector<u32> multiply(Engine engine, Dim3 block) {
    TestDevice device;
    const DevicePtr y = device.allocate(kRows * sizeof(u32));
    const u32 blocks = kRows / block.volume() + 1;
    device.launch(engine, kProduct, {{blocks}, block},
                  {device.upload(starts_), device.upload(columns_), device.upload(x_), y, kRows});
    return device.download<u32>(y, kRows);
  }

  std::vector<u32> starts_{0}, columns_, x_ = std::vector<u32>(kWidth);
};

TEST_F(SerialLanes, AListWalkHasNoGather) {
  const ir::Kernel kernel = ir::prepare(ptx::load(kProduct, "test.ptx")->lower("k", {}).program);
  const jit::Report report = jit::compile(kernel, {{256}}).report;
  EXPECT_EQ(report.gathers, 0U);
  EXPECT_EQ(report.slowOps, std::vector<std::string>{});
}

TEST_F(SerialLanes, EachRowGetsItsSumInBlocksOfAnyShape) {
  std::vector<u32> expected(kRows);
  for (u32 row = 0; row < kRows; ++row) {
    if (starts_[row] != starts_[row + 1]) expected[row] = row;
    for (u32 j = starts_[row]; j < starts_[row + 1]; ++j)
      expected[row] = (expected[row] + columns_[j + 1] + columns_[j + 2] + columns_[j + 3]) * 3 +
                      x_[columns_[j]];
  }
  for (const Engine engine : engines()) {
    for (const Dim3 block : {Dim3{256}, Dim3{45}, Dim3{1}, Dim3{5, 7}})
      EXPECT_EQ(multiply(engine, block), expected) << nameOf(engine) << ' ' << block.x;
  }
}

TEST_F(SerialLanes, AnIndexOutOfBoundsFaultsInItsThread) {
  ASSERT_LT(starts_[70], starts_[71]);
  for (const u32 column : {kWidth, ~0U, 1U << 28}) {
    columns_[starts_[70]] = column;
    for (const Engine engine : engines()) {
      try {
        multiply(engine, {64});
        ADD_FAILURE() << nameOf(engine) << " read column " << column;
      } catch (const machine::Fault& fault) {
        EXPECT_NE(std::string(fault.what()).find("thread (6,0,0) of block (1,0,0)"),
                  std::string::npos)
            << fault.what();
      }
    }
  }
}

}  // namespace
}  // namespace margay::test

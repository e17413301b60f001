// The verifiers pass what the JIT makes, and name what is wrong with anything else.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jit/inspect/verify.h"
#include "jit/passes/build_graph.h"
#include "tests/jit/stages.h"

namespace margay::test {
namespace {

using jit::x86::Code;
using testing::HasSubstr;

std::string complaintAbout(const auto& form) {
  try {
    jit::verify(form);
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "";
}

TEST(Verifier, FindsFaultsInSsa) {
  const ir::Kernel kernel = kernelOf(
      "L: mad.lo.u32 %r1, %r1, 3, 1; setp.lt.u32 %p0, %r1, %r0; @%p0 bra L; cvt.u64.u32 %d0, %r1;");
  const jit::Graph good = jit::buildGraph(kernel, {{32}, false, jit::Target::Avx2});
  const ir::BlockId header = kernel.loops.at(0).header;
  EXPECT_EQ(complaintAbout(good), "");

  jit::Graph reversed = good;
  std::ranges::reverse(reversed.blocks[header].nodes);
  EXPECT_THAT(complaintAbout(reversed), HasSubstr("may not be defined"));

  jit::Graph lopsided = good;
  lopsided.nodes[good.blocks[header].phis.at(0)].args.pop_back();
  EXPECT_THAT(complaintAbout(lopsided), HasSubstr("one argument for each edge"));

  jit::Graph leaking = good;
  leaking.nodes[good.blocks.back().nodes.back()].args.back() = good.blocks[header].phis.at(0);
  EXPECT_THAT(complaintAbout(leaking), HasSubstr("leaves its loop without a phi"));
}

TEST(Verifier, FindsFaultsInLowLevelCode) {
  const auto function = [](std::vector<jit::x86::Inst> code) {
    return jit::x86::Function{
        .code = std::move(code), .regs = std::vector<jit::x86::RegInfo>(8), .labels = 1};
  };
  const jit::x86::Inst mark{.code = Code::Mark, .label = 0}, jump{.code = Code::Jump, .label = 0};
  const jit::x86::Inst count{
      .code = Code::CountOnes, .dst = 5, .src = {6, ir::kNone, ir::kNone, ir::kNone}};
  EXPECT_EQ(complaintAbout(function({jump, mark})), "");
  EXPECT_THAT(complaintAbout(function({mark, jump})), HasSubstr("jumped back to"));
  EXPECT_THAT(complaintAbout(function({jump})), HasSubstr("L0 is never marked"));
  EXPECT_THAT(complaintAbout(function({count})), HasSubstr("register 6 is read before"));
}

}  // namespace
}  // namespace margay::test

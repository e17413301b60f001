// Addresses that machine code builds a word at a time keep their shape in the JIT.
#include <gtest/gtest.h>

#include "jit/analysis/shapes.h"
#include "jit/passes/build_graph.h"
#include "tests/emulator/sass/lower/snippet.h"

namespace margay::test {
namespace {

/// Whether the address of the one 16-bit load is linear in the thread's index, which is in R22.
bool loadsLinearly(const std::string& text) {
  const ir::Kernel kernel = lowerSnippet("ULDC.64 UR4, c[0x0][0x8];" + text);
  const jit::Graph graph = jit::buildGraph(kernel, {{256}, false, jit::Target::Avx2});
  const jit::Shapes shapes(graph);
  const auto load = std::ranges::find_if(graph.nodes, [](const jit::Node& node) {
    return node.kind == jit::Node::Kind::Effect && node.mods.type == ir::Type::U16;
  });
  const jit::Shape& shape = shapes[load->args[0]];
  return shape.isLinear() && (shape.term == jit::kNone || shapes[shape.term].isAffine());
}

TEST(AddressShapes, SurviveCarries) {
  for (const char* text :
       {"LEA R2, P0, R22, UR4, 0x1; LEA.HI.X R3, R22, UR5, RZ, 0x1, P0",
        "LEA R2, P0, R22, UR4, 0x2; LEA.HI.X.SX32 R3, R22, UR5, 0x2, P0",
        "SHF.R.S32.HI R5, RZ, 0x1f, R22; LEA R2, P0, R22, UR4, 0x3; LEA.HI.X R3, R22, UR5, R5, "
        "0x3, P0",
        "SHF.R.S32.HI R5, RZ, 0x1f, R22; SHF.L.U64.HI R5, R22, 0x2, R5; IMAD.SHL.U32 R4, R22, 0x4, "
        "RZ;"
        "IADD3 R2, P0, R4, UR4, RZ; IADD3.X R3, R5, UR5, RZ, P0, !PT",
        "IADD3 R4, P0, R22, UR4, RZ; IADD3 R2, P1, R4, 0x10, RZ; IMAD.X R5, RZ, RZ, UR5, P0;"
        "IMAD.X R3, RZ, RZ, R5, P1"}) {
    EXPECT_TRUE(loadsLinearly(std::string(text) + "; LDG.E.U16 R8, [R2]")) << text;
  }
}

TEST(AddressShapes, SurviveGuardsAndLoops) {
  EXPECT_TRUE(loadsLinearly("@P0 IMAD.WIDE R2, R22, 0x2, UR4; @P0 LDG.E.U16 R8, [R2]"));
  EXPECT_TRUE(loadsLinearly(
      "IMAD.WIDE R2, R22, 0x2, UR4; ULDC UR6, c[0x0][0x8]; loop; LDG.E.U16 R8, [R2];"
      "IADD3 R2, P1, R2, 0x200, RZ; IADD3.X R3, RZ, R3, RZ, P1, !PT; UIADD3 UR6, UR6, -0x1, URZ;"
      "ISETP.NE.AND P0, PT, RZ, UR6, PT; while"));
}

TEST(AddressShapes, AreNotInvented) {
  EXPECT_FALSE(loadsLinearly("IMAD.WIDE R2, R22, 0x2, UR4; MOV R2, R0; LDG.E.U16 R8, [R2]"));
}

}  // namespace
}  // namespace margay::test

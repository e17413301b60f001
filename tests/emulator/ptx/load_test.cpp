// What loading and lowering accept, refuse and lay out, without running anything.
#include "emulator/ptx/load.h"

#include <gtest/gtest.h>

#include "emulator/base/address_map.h"
#include "tests/support/module_text.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

LoweredKernel lower(const std::string& text, std::string_view kernel = "k") {
  const auto module = ptx::load(text, "m");
  return module->lower(kernel, TestDevice().place(*module));
}

CodeError errorOf(const std::string& text, std::string_view kernel = "k") {
  try {
    lower(text, kernel);
  } catch (const CodeError& error) {
    return error;
  }
  return {CodeError::Kind::BadImage, "no error"};
}

struct Refusal {
  std::string top, body, message;
};

void expectRefusals(CodeError::Kind kind, const std::vector<Refusal>& refusals) {
  for (const auto& [top, body, message] : refusals) {
    const CodeError error = errorOf(moduleText(top, body));
    EXPECT_NE(std::string(error.what()).find(message), std::string::npos)
        << error.what() << "\ndoes not hold\n"
        << message;
    EXPECT_EQ(error.kind(), kind) << message;
  }
}

TEST(PtxErrors, SayWhereAndWhy) {
  expectRefusals(
      CodeError::Kind::BadPtx,
      {
          {"", "frob.u32 %r0;", "m:4:1: unknown instruction 'frob'"},
          {"", "ld.global.fast.u32 %r0, [%d1];", "m:4:10: unexpected modifier '.fast'"},
          {"", "mov.u32 %r8, 1;", "m:4:9: '%r8' is not declared"},
          {"", "{ .reg .b32 x; } mov.u32 x, 1;", "m:4:26: 'x' is not declared"},
          {"", "{ L: } bra L;", "m:4:12: 'L' is not declared"},
          {"", "mov.u32 %r0, %f0;", "m:4:14: '%f0' is .f32, which does not fit .u32"},
          {"", "mov.f32 %f0, 1;", "m:4:14: this constant does not fit .f32"},
          {"", "mov.u32 %r0, 1, 2;", "m:4:17: too many operands"},
          {"", "mov.u32 %r0;", "m:4:1: too few operands"},
          {"", "@%r0 ret;", "m:4:2: '%r0' is .b32, which does not fit .pred"},
          {"", "mov.u32 %r0, 1 / 0;", "m:4:16: division by zero"},
          {"", "mov.u32 %r0, 0x10000000000000000;",
           "m:4:14: '0x10000000000000000' is not a number"},
          {"", "mov.u32 %r0, \x01;", "m:4:14: expected a value, found '\\x01'"},
          {"", ".reg .b32 %r1;", "m:4:11: '%r1' is already declared"},
          {"", "L: L:", "m:4:4: 'L' is already declared"},
          {"", "st.param.u64 [out], 0;", "m:4:14: this memory is read-only"},
          {"", "ld.relaxed.u32 %r0, [%d1];", "m:4:1: missing a scope"},
          {"", "tex.3d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [%d1, {%f0, %f0}];", "a vector of 4"},
          {"", "suld.b.1d.b32 %r0, [%d1, {%r1}];", "missing a boundary mode"},
          {"", "sust.b.1d.v4.b64.trap [%d1, %r1], {%d0, %d0, %d0, %d0};", "too wide"},
          {"", "bar.sync 16;", "m:4:10: a barrier's number must be below 16"},
          {"", ".param .b32 p; st.param.b32 [p+4], 0;", "m:4:29: this access is outside 'p'"},
          {"", "{", "m:3:27: this '{' is not closed"},
          {"", "cvta.shared.u32 %r0, %r0;", "m:4:1: a global or generic address needs 64 bits"},
          {".shared .u32 s;", "ld.global.u32 %r0, [s];", "m:4:21: 's' is a .shared variable"},
          {".func f(.reg .b32 a) {}", "call f;", "m:4:6: expected 1 arguments, found 0"},
          {".global .u32 a[1] = {1, 2};", "", "m:2:25: too many values for 'a'"},
          {".global .u64 a = b;", "", "m:2:18: 'b' is not declared"},
          {".global .u32 a, a;", "", "m:2:17: 'a' is already defined"},
          {"/* open", "", "m:2:1: this comment does not end"},
      });
}

TEST(PtxErrors, StateTheLimit) {
  const size_t deep = 100'000;
  expectRefusals(CodeError::Kind::BadPtx,
                 {
                     {"", repeat("{", deep) + repeat("}", deep), "nested more than 256 deep"},
                     {"", "mov.u32 %r0, " + repeat("(", deep), "nested more than 256 deep"},
                     {"", "mov.u32 %r0, " + repeat("-", deep), "nested more than 256 deep"},
                     {"", "ld.u32 %r0, " + repeat("[", deep), "nested more than 256 deep"},
                     {".global .u8 a" + repeat("[1]", deep), "", "nested more than 256 deep"},
                     {"", ".reg .b32 x<99999999999>;", "at most 16777216"},
                     {".global .u64 a[1 << 32][1 << 32];", "", "larger than 1099511627776 bytes"},
                     {".const .u8 a[65537];", "", "more than 65536 bytes"},
                     {"", ".local .u8 a[1 << 20]; mov.u32 %r0, a;", "limit of 524288 bytes"},
                     {"", ".shared .u8 a[1 << 20]; mov.u32 %r0, a;",
                      "'a' takes .shared memory past its limit"},
                 });
}

TEST(PtxErrors, NameWhatIsUnsupported) {
  expectRefusals(CodeError::Kind::Unsupported,
                 {
                     {"", "fabric.submit;", "m:4:1: 'fabric.submit' is not supported"},
                     {"", "tex.2dms.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%d1, {0, 0, 0, 0}];",
                      "a multisample texture"},
                     {"", "txq.filter_mode.b32 %r0, [%d1];", "the query .filter_mode"},
                     {".global .texref t;", "tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [t, {0}];",
                      "reference 't'"},
                     {".extern .func f();", "call f;", "m:4:1: the undefined function 'f'"},
                     {kBlackwell + ".func f() { fabric.submit; }", "call f;", "m:2:59: 'fabric"},
                     {".extern .global .u32 v;", "ld.u32 %r0, [v];",
                      "m:4:14: 'v' is not defined in this module"},
                 });
}

TEST(PtxErrors, ConcernOneKernel) {
  const std::string text = moduleText(".entry bad() { ?? \"}\" /* } */ }", "");
  EXPECT_STREQ(errorOf(text, "bad").what(), "m:2:16: expected an instruction, found '?'");
  EXPECT_EQ(lower(text).program.name, "k");
}

TEST(PtxErrors, CoverEveryTruncation) {
  const std::string text = moduleText(".global .u32 a[] = {1, 0xff(2)};", "L: @!%p0 bra L;");
  for (size_t size = 0; size <= text.rfind('}'); ++size) {
    EXPECT_EQ(errorOf(text.substr(0, size)).kind(), CodeError::Kind::BadPtx) << size;
  }
}

TEST(PtxVariants, LineEndsAndByteOrderMarkChangeNothing) {
  std::string windows = "\xef\xbb\xbf";
  for (const char c : moduleText("// comment", "mov.u32 %r0,\n  nothing;")) {
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  }
  EXPECT_STREQ(errorOf(windows + '\0').what(), "m:5:3: 'nothing' is not declared in 'mov.u32'");
}

TEST(PtxLayout, ParametersAndDirectives) {
  const LoweredKernel kernel = lower(
      moduleText(
          ".entry p(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 .ptr.global.align 64 c)"
          " .maxntid 64, 2 .minnctapersm 1 .reqnctapercluster 2 .explicitcluster {}",
          ""),
      "p");
  ASSERT_EQ(kernel.parameters.size(), 3);
  EXPECT_EQ(kernel.parameters[1].offset, 16);
  EXPECT_EQ(kernel.parameters[2].offset, 40);
  EXPECT_EQ(kernel.parameterBytes, 48);
  EXPECT_EQ(kernel.maxThreads, (Dim3{64, 2}));
  EXPECT_EQ(kernel.requiredCluster, Dim3{2});
  EXPECT_TRUE(kernel.needsCluster);
}

TEST(PtxLayout, CountsOnlyMemoryInUseAndOverlapsFrames) {
  const LoweredKernel kernel =
      lower(moduleText(".shared .u32 unused[99], s[3];"
                       ".func f() { .local .u32 a[4]; st.local.u32 [a], 0; st.shared.u32 [s], 0; }"
                       ".func g() { .local .u32 a[2]; st.local.u32 [a], 0; }",
                       ".local .u32 a; st.local.u32 [a], 0; call f; call g;"));
  EXPECT_EQ(kernel.staticSharedBytes, 12);
  EXPECT_EQ(kernel.program.sharedBytes, kReservedSharedBytes + 16);
  EXPECT_EQ(kernel.program.localBytes, 20);
  EXPECT_FALSE(kernel.program.usesStack);
}

TEST(PtxOrigins, KeepLinesAndCallers) {
  const ir::Program program =
      lower(
          moduleText(".file 1 \"a.cu\" .func f() { .loc 1 7 0 trap; } .section .debug_x { .b8 1 }",
                     "call.uni   f;"))
          .program;
  const ir::Origin& trap = program.origins.back();
  EXPECT_EQ(trap.text, "trap");
  EXPECT_EQ(program.files.at(trap.file), "a.cu");
  EXPECT_EQ(trap.line, 7);
  EXPECT_EQ(program.functions.at(trap.function), "f");
  EXPECT_EQ(program.origins.at(trap.caller).text, "call.uni f");
}

}  // namespace
}  // namespace margay::test

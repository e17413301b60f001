// Mistakes in matrix, copy and mbarrier instructions: in their text, and as they run.
#include <gmock/gmock.h>

#include "tests/support/test_device.h"

namespace margay::test {
namespace {

using machine::Fault;
using testing::HasSubstr;

constexpr size_t kBufferBytes = 40;

/// `body` is line 5. %g points to a buffer of kBufferBytes, whose byte i is i + 1.
std::vector<u8> run(Engine engine, const std::string& body, u32 threads = 1) {
  TestDevice device;
  std::vector<u8> bytes(kBufferBytes);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<u8>(i + 1);
  const DevicePtr buffer = device.upload(bytes);
  device.launch(
      engine,
      ".version 8.7\n.target sm_90\n.address_size 64\n"
      ".entry k(.param .u64 g) { .reg .pred %p; .reg .b32 %r; .reg .f32 %f; .reg .b64 %g, %q;"
      " .shared .align 16 .b8 s[64]; .shared .b64 m; ld.param.u64 %g, [g];\n" +
          body + "\n}",
      {.block = {threads}}, {buffer});
  return device.download<u8>(buffer, kBufferBytes);
}

struct Mistake {
  const char* text;
  const char* at;  ///< The part of the text that the error points to.
  const char* message;
};

constexpr Mistake kMistakes[] = {
    {"mma.sync.aligned.m16n8k4.row.col.f32.f16.f16.f32 %r, %r, %r, %r;", "mma", "no product"},
    {"mma.sync.aligned.m16n8k8.col.col.f32.f16.f16.f32 %r, %r, %r, %r;", "mma", "no product"},
    {"mma.sync.aligned.m16n8k32.row.col.s32.s8.s4.s32 %r, %r, %r, %r;", "mma", "no product"},
    {"mma.sp.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 %r, %r, %r, %r;", "mma", "no product"},
    {"mma.sync.m8n8k16.row.col.s32.s8.s8.s32 {%r, %r}, {%r}, {%r}, {%r, %r};", "mma", "'.aligned'"},
    {"mma.sync.aligned.m8n8k16.row.col.rz.s32.s8.s8.s32 {%r, %r}, {%r}, {%r}, {%r, %r};", ".rz",
     "unexpected modifier"},
    {"mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r, %r}, {%r}, {%r}, {%f, %f};", "%f",
     "does not fit"},
    {"mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r, %r}, {%r}, {%r}, {0};", "{0}",
     "a vector of 2"},
    {"mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32 {%r, %r}, {%r}, {%r}, {%r, %r};", "mma",
     "'.xor' or '.and'"},
    {"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r, %r}, {%r, %r}, {%r, %r}, {%r, %r}, "
     "%r, 4;",
     "4;", "below 4"},
    {"mma.sync.aligned.kind::f8f6f4.m16n8k32.row.col.f32.e2m1.e2m1.f32 %r;", "mma",
     "needs .target sm_100"},
    {"wmma.load.a.sync.aligned.col.m8n8k32.s4 {%r}, [%g];", "wmma", "A must be '.row'"},
    {"wmma.load.a.sync.aligned.row.m8n8k4.s8 {%r}, [%g];", "wmma", "no fragment"},
    {"wmma.load.a.sync.aligned.row.m8n8k32.local.s4 {%r}, [%g];", "wmma", ".global or .shared"},
    {"ldmatrix.sync.aligned.m8n8.x1.global.b16 {%r}, [%g];", "ldmatrix", "must be .shared"},
    {"ldmatrix.sync.aligned.m8n8.x3.b16 {%r}, [%g];", "ldmatrix", "'.x1', '.x2' or '.x4'"},
    {"cp.async.cg.shared.global [s], [%g], 8;", "8", "the size must be 16"},
    {"cp.async.ca.shared.global [s], [%g], 4, 5;", "5", "larger than the copy"},
    {"cp.async.bulk.global.shared::cta.bulk_group [%g], [s], 24;", "24", "a multiple of 16"},
    {"cp.async.bulk.global.global.bulk_group [%g], [%g], 16;", "cp", "these state spaces"},
    {"cp.async.bulk.tensor.1d.global.shared::cta.bulk_group.im2col_no_offs [%g, {%r}], [s];", "cp",
     "at least .3d"},
    {"cp.reduce.async.bulk.global.shared::cta.bulk_group.min.f32 [%g], [s], 16;", ".f32",
     "not allowed"},
    {"st.async.shared::cluster.b32 [s], %r, [m];", "st", "complete_tx"},
    {"mbarrier.arrive.shared::cluster.b64 %q, [m];", "%q", "expected '_'"},
    {"mbarrier.arrive.release.shared.b64 %q, [m];", "mbarrier", "missing a scope"},
    {"mbarrier.try_wait.parity.shared.b64 %p, [m], 2;", "2", "0 or 1"},
    {"mbarrier.init.shared::cluster.b64 [m], 1;", "mbarrier", "cannot be .shared::cluster"},
};

TEST(TensorText, AMistakeIsNamedWithItsPlace) {
  for (const auto& [text, at, message] : kMistakes) {
    const std::string place = "5:" + std::to_string(std::string_view(text).find(at) + 1) + ":";
    EXPECT_THAT(
        [text = text] { run(Engine::Interpreter, text); },
        testing::ThrowsMessage<CodeError>(testing::AllOf(HasSubstr(place), HasSubstr(message))))
        << text;
  }
}

struct Misuse {
  const char* text;
  Fault::Kind kind;
  const char* message;
};

constexpr Misuse kMisuses[] = {
    {"cp.async.cg.shared.global [s], [%g+8], 16;", Fault::Kind::MisalignedAddress, "global read"},
    {"cp.async.cg.shared.global [s], [%g+8], 16, 2;", Fault::Kind::MisalignedAddress,
     "global read"},
    {"cp.async.cg.shared.global [s], [%g+32], 16, 9;", Fault::Kind::IllegalAddress, "global read"},
    {"cp.async.ca.shared.global [s+4096], [%g], 4;", Fault::Kind::IllegalAddress, "shared write"},
    {"mov.b32 %r, 5; cp.async.ca.shared.global [s], [%g], 4, %r;", Fault::Kind::IllegalInstruction,
     "a source of 5 bytes"},
    {"cp.async.bulk.global.shared::cta.bulk_group [%g], [s], 48;", Fault::Kind::IllegalAddress,
     "global write"},
    {"mov.b32 %r, 20; cp.async.bulk.global.shared::cta.bulk_group [%g], [s], %r;",
     Fault::Kind::IllegalInstruction, "not a multiple of 16"},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [s], "
     "[%g], 16, [m], 2;",
     Fault::Kind::IllegalAddress, "shared write"},
    {"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r}, [s+8];", Fault::Kind::MisalignedAddress,
     "shared read"},
    {"stmatrix.sync.aligned.m8n8.x1.b16 [%g], {%r};", Fault::Kind::InvalidAddressSpace,
     "outside shared"},
    {"wmma.load.a.sync.aligned.row.m8n8k32.s4 {%r}, [%g];", Fault::Kind::IllegalAddress,
     "global read"},
    {"mbarrier.init.b64 [%g], 1;", Fault::Kind::InvalidAddressSpace, "outside shared"},
    {"mbarrier.init.b64 [m], 2; mbarrier.arrive.b64 _, [m], 3;", Fault::Kind::Trap,
     "3 arrivals at a barrier that awaits 2"},
    {"mbarrier.init.b64 [m], 16; mbarrier.arrive.b64 _, [m];", Fault::Kind::Trap,
     "the same instruction has completed"},
    {"mbarrier.init.b64 [m], 32; mbarrier.inval.b64 [m]; mbarrier.arrive.b64 _, [m];",
     Fault::Kind::Trap, "awaits 0"},
    {"mbarrier.init.b64 [m], 1; mbarrier.expect_tx.b64 [m], 1048576;", Fault::Kind::Trap,
     "1048576 bytes"},
};

TEST(TensorRun, AMisuseEndsTheLaunch) {
  for (const Engine engine : engines()) {
    for (const auto& [text, kind, message] : kMisuses) {
      EXPECT_THAT(([&, text = text] { run(engine, text, kWarpSize); }),
                  testing::Throws<Fault>(
                      testing::AllOf(testing::Property(&Fault::kind, kind),
                                     testing::Property(&Fault::what, HasSubstr(message)))))
          << nameOf(engine) << ": " << text;
    }
  }
}

TEST(TensorRun, AShortCopyReadsNothingPastItsSource) {
  for (const Engine engine : engines()) {
    const std::vector<u8> bytes =
        run(engine,
            "cp.async.cg.shared.global [s], [%g+32], 16, 8;"
            "cp.async.cg.shared.global [s+16], [0], 16, 0; cp.async.wait_all;"
            "cp.async.bulk.global.shared::cta.bulk_group [%g], [s], 32;");
    std::vector<u8> expected{33, 34, 35, 36, 37, 38, 39, 40};
    expected.resize(32);
    EXPECT_EQ(std::vector(bytes.begin(), bytes.begin() + 32), expected) << nameOf(engine);
  }
}

}  // namespace
}  // namespace margay::test

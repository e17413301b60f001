// PTX with 32-bit pointers, given the low halves of ordinary device pointers.
#include <gtest/gtest.h>

#include <cstring>

#include "runtime/calls/launch.h"
#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

/// With no .address_size, 32 bits are the default.
constexpr std::string_view kPtx = R"(.version 3.1
.target sm_20
.extern .func (.param .b32 count) vprintf(.param .b32 format, .param .b32 values);
.extern .func (.param .b32 block) malloc(.param .b32 size);
.extern .func free(.param .b32 block);
.global .u32 table[2] = {10, 20};
.const .u32 fixed[2] = {30, 40};
.global .u32 pointers[2] = {table + 4, generic(fixed) + 4};
.global .u8 format[] = {37, 115, 32, 37, 108, 100, 32, 37, 100, 10, 0};  // "%s %ld %d\n"
.global .u8 word[] = {104, 105, 0};
.func (.reg .u32 value) fetch(.reg .u32 from) { ld.u32 value, [from]; }
.entry k(.param .u32 result) {
  .reg .u32 out, a, v; .reg .pred p;
  .shared .u32 s; .local .u32 l[3];
  ld.param.u32 out, [result];
  cvta.to.global.u32 out, out;
  mov.u32 a, table; add.u32 a, a, 8; ld.global.u32 v, [a+-8]; st.global.u32 [out], v;
  ld.global.u32 a, [pointers]; call (v), fetch, (a); st.global.u32 [out+4], v;
  ld.global.u32 a, [pointers+4]; call (v), fetch, (a); st.u32 [out+8], v;
  cvta.const.u32 a, fixed; call (v), fetch, (a); st.u32 [out+12], v;
  st.shared.u32 [s], 50; cvta.shared.u32 a, s; atom.add.u32 v, [a], 1; isspacep.shared p, a;
  cvta.to.shared.u32 a, a; @p ld.shared.u32 v, [a]; st.u32 [out+16], v;
  st.local.u32 [l], 60; mov.u32 a, l; cvta.local.u32 a, a; call (v), fetch, (a);
  isspacep.global p, a; @!p st.u32 [out+20], v;
  call (a), malloc, (4); st.global.u32 [a], 70; call (v), fetch, (a); st.u32 [out+24], v;
  call free, (a); call free, (0);
  cvta.global.u32 a, word; st.local.u32 [l], a; st.local.u32 [l+4], -8; st.local.u32 [l+8], 9;
  cvta.global.u32 v, format; cvta.local.u32 a, l; call (v), vprintf, (v, a);
})";

TEST(NarrowAddresses, ReachEverySpaceAndService) {
  for (const Engine engine : {Engine::Interp, Engine::Jit}) {
    System system({.engine = engine, .threads = 1});
    Device& device = system.device(0);
    std::array<u32, 7> values{};
    const Allocation out = device.memory().allocate({sizeof values});
    const auto binary = std::make_shared<Binary>(std::as_bytes(std::span(kPtx)), "old.ptx");
    const void* argument = &out.base;
    testing::internal::CaptureStdout();
    launch({device, {}}, device.load(binary)->kernel("k"), {}, &argument);
    device.synchronize();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "hi -8 9\n");
    std::memcpy(values.data(), out.host, sizeof values);
    EXPECT_EQ(values, (std::array<u32, 7>{10, 20, 40, 30, 51, 60, 70}));
  }
}

}  // namespace
}  // namespace margay::runtime

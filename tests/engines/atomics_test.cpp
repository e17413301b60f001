// Atomic additions of floats give what semantics::combine does, in each space and under any mask.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "emulator/semantics/evaluate.h"
#include "tests/engines/random_values.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

constexpr u32 kThreads = 250;

/// Thread t adds word 3t + 1 to word 3t, and leaves what it found in word 3t + 2.
constexpr std::string_view kKernel = R"(.version 8.0 .target sm_90 .address_size 64
  .entry k(.param .u64 data) {{
    .reg .b32 %t, %s, %x, %y; .reg .b64 %a; .shared .b32 cells[256];
    ld.param.u64 %a, [data]; mov.u32 %t, %tid.x; mad.wide.u32 %a, %t, 12, %a;
    mov.u32 %s, cells; mad.lo.u32 %s, %t, 4, %s;
    ld.global.b32 %x, [%a]; ld.global.b32 %y, [%a + 4]; st.shared.b32 [%s], %x;
    atom.{0}.add.f32 %y, [{1}], %y; ld.{0}.b32 %x, [{1}];
    st.global.b32 [%a], %x; st.global.b32 [%a + 8], %y;
  }})";

TEST(FloatAtomics, FlushOnlyInGlobalMemory) {
  Random random(1);
  std::vector<u32> before(3 * kThreads + 128);
  for (u32& word : before) word = static_cast<u32>(random.value(ir::Type::F32));
  for (Engine engine : engines()) {
    for (bool shared : {false, true}) {
      TestDevice device;
      const DevicePtr data = device.upload(before);
      device.launch(engine,
                    fmt::format(kKernel, shared ? "shared" : "global", shared ? "%s" : "%a"),
                    {.block = {kThreads}}, {data});
      const std::vector<u32> after = device.download<u32>(data, before.size());
      const ir::Mods mods{.type = ir::Type::F32,
                          .space = shared ? ir::Space::Shared : ir::Space::Global};
      for (u32 i = 0; i < 3 * kThreads; i += 3) {
        ASSERT_EQ(after[i], semantics::combine(mods, before[i], before[i + 1], 0))
            << nameOf(engine) << std::hex << ' ' << before[i] << ' ' << before[i + 1];
        ASSERT_EQ(after[i + 2], before[i]);
      }
    }
  }
}

}  // namespace
}  // namespace margay::test

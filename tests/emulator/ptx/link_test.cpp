// Which definition each name gets when modules are linked.
#include "emulator/ptx/link.h"

#include <gtest/gtest.h>

#include "tests/support/module_text.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

/// A kernel that stores what `get` returns, plus its own private `value`.
ptx::LinkInput caller(const std::string& top = "") {
  return {{"caller",
           moduleText(".extern .func (.reg .b64 r) get(); .global .u64 value = 100;" + top,
                      "call (%d0), get; ld.global.u64 %d2, [value]; add.u64 %d0, %d0, %d2;")}};
}

ptx::LinkInput library(const std::string& text, bool onDemand = false) {
  return {{"library", ".version 8.7 .target sm_75 .address_size 64\n" + text}, onDemand};
}

std::string getter(const std::string& linkage, const std::string& body) {
  return linkage + " .func (.reg .b64 r) get() { " + body + " }\n";
}

u64 run(const std::vector<ptx::LinkInput>& inputs) {
  const ptx::Linked linked = ptx::link(inputs);
  EXPECT_TRUE(linked.undefined.empty());
  TestDevice device;
  const DevicePtr out = device.allocate(sizeof(u64));
  device.launch(engines().front(), linked.text, {}, {out});
  return device.download<u64>(out, 1)[0];
}

TEST(PtxLink, PrivateNamesStayApart) {
  const std::string text =
      ".global .u64 add = 2, value = 5;" + getter(".visible",
                                                  ".reg .b64 a; ld.global.u64 a, [add];"
                                                  "ld.global.u64 r, [value]; add.u64 r, r, a;");
  EXPECT_EQ(run({caller(".global .u64 add;"), library(text)}), 107);
}

TEST(PtxLink, AStrongDefinitionBeatsWeakOnes) {
  const auto weak = library(".weak .const .b8 big[40000];" + getter(".weak", "mov.u64 r, 1;"));
  EXPECT_EQ(run({caller(), weak, weak}), 101);
  EXPECT_EQ(run({weak, caller(), library(getter(".visible", "mov.u64 r, 2;")), weak}), 102);
}

TEST(PtxLink, AnArchiveGivesOnlyWhatIsMissing) {
  const auto data = library(".visible .global .u64 far = 3;", true);
  const auto code =
      library(".extern .global .u64 far;" + getter(".visible", "ld.global.u64 r, [far];"), true);
  EXPECT_EQ(run({data, code, code, caller()}), 103);
}

TEST(PtxLink, EachInputKeepsItsSourceFiles) {
  const auto one = library(".func f() { .loc 1 7 1 ret; } .file 1 \"a.cu\"");
  const std::string text = ptx::link(std::vector{one, one}).text;
  EXPECT_NE(text.find(".loc 1 7 1 ret; } .file 1"), std::string::npos);
  EXPECT_NE(text.find(".loc 2 7 1 ret; } .file 2"), std::string::npos);
}

TEST(PtxLink, MissingAndRepeatedNamesAreFound) {
  const auto alone = caller(".extern .func unused(); .extern .shared .b8 dynamic[];");
  EXPECT_EQ(ptx::link(std::vector{alone}).undefined, std::vector<std::string>{"get"});
  const auto strong = library(getter(".visible", ""));
  EXPECT_THROW(ptx::link(std::vector{strong, strong}), CodeError);
}

}  // namespace
}  // namespace margay::test

#include "runtime/kernel/short_name.h"

#include <gtest/gtest.h>

namespace margay::runtime {
namespace {

TEST(ShortName, KeepsAShortSignature) {
  EXPECT_EQ(shortName("void a::scale<2>(float*, int)"), "void a::scale<2>(float*, int)");
}

TEST(ShortName, KeepsTheFunctionAroundALambda) {
  EXPECT_EQ(shortName("void a::b::each<(a::Mode)4, a::(anonymous namespace)::gelu(a::It&)::"
                      "{lambda()#2}::operator()() const::{lambda(float)#1}, "
                      "std::array<char*, 2ul> >(int, std::array<char*, 2ul>)"),
            "each<4, gelu, array<char*, 2ul>>");
}

TEST(ShortName, CutsWhatIsStillLong) {
  EXPECT_EQ(shortName(std::string(300, 'k')), std::string(97, 'k') + "...");
}

}  // namespace
}  // namespace margay::runtime

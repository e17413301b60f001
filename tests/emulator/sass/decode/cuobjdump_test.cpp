// Output of cuobjdump in which the text and the words must be found to agree.
#include <gtest/gtest.h>

#include "emulator/sass/decode/printer.h"
#include "emulator/sass/listing/listing.h"

namespace margay::sass {
namespace {

using Lines = std::vector<std::string>;

/// The instructions of every function, and then its notes.
Lines read(std::string_view text) {
  const Listing listing(text);
  Lines lines;
  for (const Listing::Function& function : listing.functions()) {
    const ListedFunction listed = listing.read(function, std::nullopt);
    for (const Instruction& instruction : listed.code) lines.push_back(print(instruction));
    lines.insert(lines.end(), listed.notes.begin(), listed.notes.end());
  }
  return lines;
}

TEST(Cuobjdump, PtxBetweenTheListingsIsPassedOver) {
  EXPECT_EQ(read(R"(
Fatbin elf code:
  code for sm_30
  Function : first
  /*0008*/ NOP;  /* 0x4000000000001de4 */
Fatbin ptx code:
.visible .entry first() {
  @%p1 bra BB0_2;
  st.global.u32 [%rd4+16], %r1;
}
Fatbin elf code:
  code for sm_30
  Function : second
  /*0008*/ EXIT;  /* 0x8000000000001de7 */
)"),
            (Lines{"NOP", "EXIT"}));
}

TEST(Cuobjdump, AnEarlyImmediateWithAMinusIsSubtracted) {
  EXPECT_EQ(read(R"(
  code for sm_20
  Function : early
  /*0000*/ /*0x30209d034800c000*/ IADD R2, R2, -0xc;
  /*0008*/ /*0xd0209c034800ffff*/ IADD R2, R2, 0xffff4;
)"),
            (Lines{"ISUB R2, R2, 0xc", "IADD R2, R2, -0xc"}));
}

}  // namespace
}  // namespace margay::sass

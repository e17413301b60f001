#include "emulator/sass/translate/families.h"

#include <fmt/core.h>

#include "emulator/base/code_error.h"
#include "emulator/sass/decode/pre_volta/decoder.h"
#include "emulator/sass/decode/volta/decoder.h"
#include "emulator/sass/lower/pre_volta/control.h"
#include "emulator/sass/lower/volta/control.h"

namespace margay::sass {

const Family* findFamily(u32 architecture) {
  if (volta::supports(architecture)) return &volta::family();
  if (pre_volta::supports(architecture)) return &pre_volta::family();
  return nullptr;
}

const Family& familyOf(u32 architecture) {
  if (const Family* family = findFamily(architecture)) return *family;
  throw CodeError(CodeError::Kind::Unsupported,
                  fmt::format("machine code for sm_{} is not supported", architecture));
}

}  // namespace margay::sass

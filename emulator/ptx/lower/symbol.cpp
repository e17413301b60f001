#include "emulator/ptx/lower/symbol.h"

namespace margay::ptx {

std::vector<ir::RegClass> wordsOf(const Declaration& declaration) {
  using Words = std::vector<ir::RegClass>;
  if (declaration.space == Space::Reg) {
    return Words(declaration.type == Type::B128 ? 2 : declaration.lanes,
                 ir::classOf(irType(declaration.type)));
  }
  if (declaration.size == sizeof(u64)) return {ir::RegClass::B64};
  return Words((declaration.size + sizeof(u32) - 1) / sizeof(u32), ir::RegClass::B32);
}

std::vector<ir::RegClass> wordsOf(const std::vector<Declaration>& declarations) {
  std::vector<ir::RegClass> words;
  for (const Declaration& declaration : declarations) {
    for (const ir::RegClass word : wordsOf(declaration)) words.push_back(word);
  }
  return words;
}

}  // namespace margay::ptx

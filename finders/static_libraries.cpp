#include "finders/static_libraries.h"

#include "libraries/interface/exported_names.h"

namespace margay::finders {
namespace {

/// A program that makes one call of cuBLAS gets about 60 of its functions.
constexpr size_t kFewestOfALibrary = 8;

void visitAll(const ElfFile& file, LibraryFunctionVisitor visit) {
  file.forEachFunction(".symtab", [&](std::string_view name, const Elf64_Sym& symbol) {
    if (!name.starts_with("cu") && !name.starts_with("nccl")) return;
    if (const auto library = libraries::libraryOfFunction(name))
      visit(*library, name, symbol.st_value);
  });
}

}  // namespace

void forEachLibraryFunction(const ElfFile& file, LibraryFunctionVisitor visit) {
  size_t count = 0;
  visitAll(file, [&](auto...) { ++count; });
  if (count >= kFewestOfALibrary) visitAll(file, visit);
}

}  // namespace margay::finders

// What the loader finds in a cubin, and what it says about a damaged one.
#include <elf.h>

#include <algorithm>
#include <set>

#include "emulator/binary/cubin.h"
#include "emulator/sass/decode/instruction.h"
#include "tests/fixtures/kernels.h"

namespace margay::test {
namespace {

constexpr std::string_view kScale = "_ZN8geometry5scaleILi3EEEvcPd";

LoweredKernel lower(const std::string& cubin, std::string_view kernel) {
  const std::unique_ptr<Module> module = sass::load(cubin, "kernels");
  return module->lower(kernel, TestDevice().place(*module));
}

/// A copy of the sm_90 cubin, to be damaged.
class Damage : public testing::Test {
 protected:
  template <class T>
  void put(size_t offset, T value) {
    std::memcpy(&bytes.at(offset), &value, sizeof value);
  }
  size_t contentsOf(std::string_view section) const {
    return reinterpret_cast<const char*>(file.find(section)->data.data()) - original.data();
  }
  size_t headerOf(std::string_view section) const {
    Elf64_Ehdr header;
    std::memcpy(&header, original.data(), sizeof header);
    return header.e_shoff + (file.find(section) - file.sections.data()) * sizeof(Elf64_Shdr);
  }
  std::string complaint(std::string_view kernel = "shape") const {
    return messageOf<CodeError>([&] { lower(bytes, kernel); });
  }

  const std::string& original = fixtures().cubins.at(90);
  const elf::File file = elf::read(std::as_bytes(std::span(original)));
  std::string bytes = original;
};

TEST(CubinLoader, ReadsKernelsFromEveryToolkit) {
  for (const auto& [architecture, bytes] : fixtures().cubins) {
    SCOPED_TRACE(architecture);
    const std::unique_ptr<Module> module = sass::load(bytes, "kernels");
    EXPECT_EQ(module->format().architecture, architecture);
    EXPECT_EQ(module->format().virtualArchitecture, 70);
    EXPECT_EQ(module->kernels().size(), 14);
    EXPECT_EQ(module->constants().at(0).name, "powers");
    EXPECT_EQ(module->constantBytes(), 16);
    EXPECT_EQ(lower(bytes, "neighbours").staticSharedBytes, 400);

    const LoweredKernel scale = lower(bytes, kScale);
    EXPECT_EQ(scale.maxThreads, (Dim3{96, 1, 1}));
    ASSERT_EQ(scale.parameters.size(), 2);
    EXPECT_EQ(scale.parameters[0].size, 1);
    EXPECT_EQ(scale.parameters[1].offset, 8);
    EXPECT_EQ(scale.parameterBytes, 16);
  }
}

TEST(CubinLoader, EveryOpKnowsItsInstructionAndLine) {
  const ir::Program program = lower(fixtures().cubins.at(90), "pointers").program;
  std::set<std::string> functions;
  for (const ir::Block& block : program.blocks) {
    for (const ir::Inst& inst : block.insts) {
      const ir::Origin& origin = program.origins.at(inst.origin);
      EXPECT_EQ(program.files.at(origin.file), "kernels.cu");
      EXPECT_EQ(origin.caller == ir::kNone, origin.function == 0);
      functions.insert(program.functions.at(origin.function));
    }
  }
  EXPECT_EQ(functions, (std::set<std::string>{"pointers", "_Z6squarej", "_Z4pickj"}));
  EXPECT_EQ(program.origins[0].text, "LDC R1, c[0x0][0x28]");
  EXPECT_EQ(program.origins[0].position, 0);
  std::ifstream source(MARGAY_TESTS_DIR "/fixtures/kernels.cu");
  std::string line;
  for (u32 number = 0; number < program.origins[0].line; ++number) std::getline(source, line);
  EXPECT_EQ(line, "KERNEL(pointers) {");
  EXPECT_EQ(std::ranges::count(program.registers, "R4", &ir::Register::name), 1);
}

TEST(CubinLoader, Reads32BitFiles) {
  constexpr char kNames[] = "\0.symtab\0.strtab\0.text.k\0.rel.text.k\0k";
  struct File {
    Elf32_Ehdr header{{ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB},
                      ET_EXEC,
                      EM_CUDA,
                      1,
                      0,
                      0,
                      offsetof(File, sections),
                      0x140014,
                      0,
                      0,
                      0,
                      sizeof(Elf32_Shdr),
                      5,
                      2};
    Elf32_Sym symbols[2]{{}, {37, 0, 16, STT_FUNC, 0x10, 3}};
    Elf32_Rel relocation{8, ELF32_R_INFO(1, 12)};
    Elf32_Shdr sections[5]{
        {},
        {1, SHT_SYMTAB, 0, 0, offsetof(File, symbols), sizeof symbols, 2},
        {9, SHT_STRTAB, 0, 0, offsetof(File, names), sizeof names},
        {17, SHT_PROGBITS, 0, 0, 0, 16},
        {25, SHT_REL, 0, 0, offsetof(File, relocation), sizeof relocation, 1, 3}};
    char names[sizeof kNames];
  } image;
  std::memcpy(image.names, kNames, sizeof kNames);

  const cubin::Cubin read = cubin::read(std::as_bytes(std::span(&image, 1)));
  EXPECT_EQ(read.architecture, 20);
  EXPECT_EQ(read.file.pointerBytes, 4);
  EXPECT_EQ(read.functions.at({3, 0}).name, "k");
  const elf::Relocation& relocation = read.relocations.at(3).at(0);
  EXPECT_EQ(std::tuple(relocation.offset, relocation.type, relocation.symbol),
            std::tuple(8, 12, 1));
}

TEST_F(Damage, UnknownOpcodeFailsOnlyItsKernel) {
  put<sass::Word>(contentsOf(".text.shape") + 0x20, {0x7fff, 0x000fc00000000000});
  EXPECT_TRUE(mentions(complaint(), "0x000fc000000000000000000000007fff at 0x0020"));
  EXPECT_EQ(lower(bytes, "table").program.name, "table");
}

// ptxas 12.6 leaves such a symbol when it finds that a function is never called.
TEST_F(Damage, DiscardedFunctionDoesNotHideItsKernel) {
  const cubin::Cubin before = cubin::read(std::as_bytes(std::span(original)));
  const auto copy = std::ranges::find_if(before.symbols, [](const elf::Symbol& symbol) {
    return symbol.name.starts_with("$recursion$");
  });
  ASSERT_NE(copy, before.symbols.end());
  const size_t at = contentsOf(".symtab") + (copy - before.symbols.begin()) * sizeof(Elf64_Sym);
  put<u64>(at + offsetof(Elf64_Sym, st_value), 0);
  put<u64>(at + offsetof(Elf64_Sym, st_size), 0);

  const cubin::Cubin after = cubin::read(std::as_bytes(std::span(bytes)));
  const cubin::Function& kernel = after.functions.at({copy->section, 0});
  EXPECT_EQ(kernel.name, "recursion");
  EXPECT_TRUE(kernel.kernel);
  EXPECT_EQ(kernel.frameBytes, before.functions.at({copy->section, 0}).frameBytes);
}

TEST_F(Damage, UnknownBitIsNotSkipped) {
  bytes[contentsOf(".text.shape") + 12] |= 1;
  EXPECT_TRUE(mentions(complaint(), "unknown bit of LDC (96)"));
}

TEST_F(Damage, EveryTruncationIsRefused) {
  const size_t whole = elf::declaredSize(reinterpret_cast<const std::byte*>(original.data()));
  for (size_t size = 0; size < whole; size += size < 100 ? 1 : 997) {
    EXPECT_THROW(sass::load(original.substr(0, size), "kernels"), CodeError) << size;
  }
  bytes.resize(contentsOf(".text.table") + 40);
  EXPECT_TRUE(mentions(complaint(), "cut short"));
}

TEST_F(Damage, SectionPastTheEndIsNamed) {
  put<u64>(headerOf(".text.table") + offsetof(Elf64_Shdr, sh_size), ~u64{0});
  EXPECT_TRUE(mentions(complaint(), "section .text.table: its 18446744073709551615 bytes"));
}

TEST_F(Damage, CodeThatRunsOffItsSectionIsNamed) {
  put<u64>(headerOf(".text.shape") + offsetof(Elf64_Shdr, sh_size), 0x28);
  EXPECT_TRUE(mentions(complaint(), "section .text.shape: control reaches 0x20"));
}

TEST_F(Damage, BadAttributeIsNamed) {
  put<u8>(contentsOf(".nv.info.shape"), 9);
  EXPECT_TRUE(mentions(complaint(), "section .nv.info.shape: the record at offset 0x0"));
}

TEST_F(Damage, KernelWithNoAttributesIsRefused) {
  put<u32>(headerOf(".nv.info.shape") + offsetof(Elf64_Shdr, sh_name), 0);
  EXPECT_TRUE(mentions(complaint(), "section .nv.info.shape: it is missing"));
}

TEST_F(Damage, RelocationToNoSymbolIsNamed) {
  put<u32>(contentsOf(".rela.nv.constant4") + 12, 5000);
  EXPECT_TRUE(mentions(complaint(), "section .rela.nv.constant4: it refers to symbol 5000"));
}

TEST_F(Damage, UnknownRelocationIsNamed) {
  put<u32>(contentsOf(".rela.nv.constant4") + 8, 250);
  EXPECT_TRUE(mentions(complaint("symbols"), "section .nv.constant4: relocation type 250"));
}

TEST_F(Damage, LineTableIsNamed) {
  put<u32>(contentsOf(".debug_line"), 0x7fffffff);
  EXPECT_TRUE(mentions(complaint(), "section .debug_line: it is cut short"));
}

TEST_F(Damage, UnknownArchitectureIsNamed) {
  put<u8>(offsetof(Elf64_Ehdr, e_flags) + 1, 200);
  EXPECT_TRUE(mentions(complaint(), "machine code for sm_200 is not supported"));
}

TEST_F(Damage, RelocatableCodeAsksForTheLinker) {
  put<u16>(offsetof(Elf64_Ehdr, e_type), ET_REL);
  EXPECT_TRUE(mentions(complaint(), "has to be linked first"));
}

}  // namespace
}  // namespace margay::test

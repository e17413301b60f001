#include "tools/dump/views.h"

#include <fmt/core.h>

#include "emulator/base/symbol_name.h"
#include "emulator/binary/cubin_lines.h"
#include "emulator/ir/kernel.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/printer.h"
#include "emulator/ptx/load.h"
#include "emulator/sass/load.h"
#include "emulator/sass/translate/families.h"
#include "tools/dump/x86.h"
#include "tools/text/printable.h"

namespace margay::tools::dump {
namespace {

/// Calls `visit(module, name, kernel)` for each kernel that is wanted, with made-up addresses.
template <class Visit>
void forEachLowered(Session& session, const Image& image, Visit visit) {
  constexpr u32 kAddressShift = 40;
  const std::unique_ptr<Module> module = (image.isa == Isa::Ptx ? ptx::load : sass::load)(
      image.unpack(), fmt::format("sm_{}", image.architecture));
  Placement placement{.constants = u64{1} << kAddressShift};
  for (size_t index = 0; index < module->variables().size(); ++index) {
    placement.variables.push_back((index + 2) << kAddressShift);
  }
  for (const std::string& name : module->kernels()) {
    if (!session.wants(name)) continue;
    try {
      visit(*module, name, module->lower(name, placement));
    } catch (const CodeError& error) {
      session.report({error.kind(), fmt::format("{}: {}", displayName(name), error.what())});
    }
  }
}

/// Prints `describe(kernel)` under a heading, for each kernel as the engines get it.
template <class Describe>
void printPrepared(Session& session, const Image& image, Describe describe,
                   ir::Annotations annotations = ir::Annotations::Drop) {
  forEachLowered(session, image, [&](const Module&, std::string_view name, LoweredKernel lowered) {
    ir::Kernel kernel = ir::prepare(std::move(lowered.program), annotations);
    fmt::print("// {}, from {} for sm_{}\n{}\n", displayName(name), isaName(image.isa),
               image.architecture, describe(kernel));
  });
}

void printStage(Session& session, const Image& image, jit::Stage wanted) {
  printPrepared(session, image, [&](const ir::Kernel& kernel) {
    std::string result;
    const auto show = [&](jit::Stage stage, const std::string& text) {
      if (stage == wanted) result = text;
    };
    jit::compile(kernel, {session.block}, {.verifies = true, .show = show});
    return result;
  });
}

/// Prints in the layout of cuobjdump, which `margay exec` reads back.
class Disassembler {
 public:
  Disassembler(Session& session, const cubin::Cubin& cubin)
      : session_(session),
        cubin_(cubin),
        lines_(cubin),
        family_(sass::familyOf(cubin.architecture)) {}

  void print(const cubin::Function& function) {
    if (!std::exchange(started_, true)) fmt::print("\n\tcode for sm_{}\n", cubin_.architecture);
    fmt::print("\n\t\tFunction : {}\n", printable(function.name));
    const u32 section = function.entry.section;
    const std::span<const std::byte> code = cubin_.section(section).data;
    const Code listed = listSass(cubin_, lines_, function);
    line_ = {};
    u32 index = 0;
    for (u64 offset = 0; offset < code.size(); ++index) {
      const bool padding = index >= listed.statements.size();
      try {
        const auto fetched = family_.decode(cubin_.architecture, code, 0, offset);
        if (!fetched) cubin_.section(section).fail("it ends in the middle of an instruction");
        printComments({section, offset}, fetched->address());
        if (!padding) fmt::print("{}", session_.comments.before(listed, index));
        printInstruction(fetched->instruction);
        if (!padding) fmt::print("{}", Comments::after(listed, index));
        offset = fetched->next;
      } catch (const CodeError& error) {
        fmt::print("        /*{:04x}*/ ??? // {}\n", offset, printable(error.what()));
        session_.report(
            {error.kind(), fmt::format("{}: {}", displayName(function.name), error.what())});
        offset += wide() ? sizeof(sass::Word) : sizeof(u64);
      }
    }
  }

 private:
  bool wide() const { return cubin_.architecture >= 70; }

  /// Names the function and the source line that begin from a place up to `last`.
  void printComments(cubin::Location place, u64 last) {
    const auto start = cubin_.functions.lower_bound(place);
    if (start != cubin_.functions.end() && start->first <= cubin::Location{place.section, last}) {
      fmt::print("        // {}\n", displayName(start->second.ownName()));
    }
    const cubin::LineTable::Line line = lines_.find({place.section, last});
    if (line.file != ir::kNone && (line.file != line_.file || line.number != line_.number)) {
      fmt::print("        //## File \"{}\", line {}\n", printable(lines_.files()[line.file]),
                 line.number);
    }
    line_ = line;
  }

  void printInstruction(const sass::Instruction& instruction) const {
    fmt::print("        /*{:04x}*/  {:<64} /* 0x{:016x} */\n", instruction.address,
               family_.print(instruction) + " ;", instruction.word.low);
    if (wide()) fmt::print("{:83}/* 0x{:016x} */\n", "", instruction.word.high);
  }

  Session& session_;
  const cubin::Cubin& cubin_;
  const cubin::LineTable lines_;
  const sass::Family& family_;
  cubin::LineTable::Line line_;
  bool started_ = false;
};

/// From the line that declares a kernel to the end of its body; empty if it has no body there.
std::string_view findEntry(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    const std::string_view before = text.substr(0, text.find_last_not_of(" \t\r\n", at - 1) + 1);
    size_t end = at + name.size();
    if (!before.ends_with(".entry") || text.find_first_of("( \t\r\n{", end) != end) continue;
    end = text.find_first_of("{;", end);
    if (end == text.npos || text[end] == ';') continue;
    for (size_t depth = 1; depth != 0 && ++end < text.size();) {
      if (text[end] == '{') ++depth;
      if (text[end] == '}') --depth;
    }
    const size_t start = before.rfind('\n') + 1;
    return text.substr(start, end + 1 - start);
  }
  return {};
}

std::string describeBanks(const cubin::Cubin& cubin, const cubin::Function& kernel) {
  std::string text;
  for (u32 bank = 0; bank < ir::kBankCount; ++bank) {
    if (const auto section = cubin.findBank(cubin.texts.at(kernel.entry.section), bank)) {
      text += fmt::format("{}{}:{}", text.empty() ? " banks=" : ",", bank,
                          cubin.section(*section).size);
    }
  }
  return text;
}

void printRow(const Image& image, std::string_view name, const Resources& used) {
  fmt::print("{}\n  sm_{} {}: registers={} shared={} constant={} stack={} parameters={}{}\n",
             displayName(name), image.architecture,
             image.isa == Isa::Ptx ? "PTX (estimated)" : "SASS", used.registers, used.sharedBytes,
             used.constantBytes, used.stackBytes, used.parameterBytes, used.banks);
}

}  // namespace

bool Session::wants(std::string_view mangled) {
  const bool wanted = !kernel || namesKernel(*kernel, mangled);
  matched |= wanted;
  return wanted;
}

void Session::report(const CodeError& error) {
  fmt::print(stderr, "margay: {}: {}\n", path, printable(error.what()));
  failed = true;
}

void printSass(Session& session, const Image& image) {
  const std::string bytes = image.unpack();
  const cubin::Cubin cubin = cubin::read(std::as_bytes(std::span(bytes)));
  Disassembler disassembler(session, cubin);
  for (const auto& [entry, function] : cubin.functions) {
    if (entry.offset == 0 && session.wants(function.name)) disassembler.print(function);
  }
}

void printPtx(Session& session, const Image& image) {
  const std::string text = image.unpack();
  const std::vector<Code> functions = listPtx(text);
  if (!session.kernel) {
    session.matched = true;
    return fmt::print("{}\n", session.comments.annotate(text, text, functions));
  }
  const std::unique_ptr<Module> module = ptx::load(text, "the PTX");
  for (const std::string& name : module->kernels()) {
    if (!session.wants(name)) continue;
    fmt::print("// {}, for sm_{}\n{}\n", displayName(name), image.architecture,
               session.comments.annotate(text, findEntry(text, name), functions));
  }
}

void printIr(Session& session, const Image& image) {
  printPrepared(
      session, image,
      [](ir::Kernel& kernel) {
        for (ir::Origin& origin : kernel.origins) origin.text = printable(origin.text);
        return ir::print(kernel, kernel.origins);
      },
      ir::Annotations::Keep);
}

void printSsa(Session& session, const Image& image) { printStage(session, image, jit::Stage::Ssa); }

void printLowLevel(Session& session, const Image& image) {
  printStage(session, image, jit::Stage::LowLevel);
}

void printX86(Session& session, const Image& image) {
  printPrepared(session, image, [&](const ir::Kernel& kernel) {
    return disassemble(jit::compile(kernel, {session.block}).report);
  });
}

void forEachResources(Session& session, const Image& image,
                      const std::function<void(std::string_view name, const Resources&)>& visit) {
  if (image.isa == Isa::Ptx) {
    return forEachLowered(
        session, image,
        [&](const Module& module, std::string_view name, const LoweredKernel& kernel) {
          visit(name, {kernel.registerCount, kernel.staticSharedBytes, module.constantBytes(),
                       kernel.program.localBytes, kernel.parameterBytes});
        });
  }
  const std::string bytes = image.unpack();
  const cubin::Cubin cubin = cubin::read(std::as_bytes(std::span(bytes)));
  for (const auto& [entry, function] : cubin.functions) {
    if (!function.kernel || !session.wants(function.name)) continue;
    visit(function.name,
          {function.registers, cubin.staticSharedBytes(function), cubin.constantBytes(),
           function.stackBytes, function.parameterBytes(), describeBanks(cubin, function)});
  }
}

void printResources(Session& session, const Image& image) {
  forEachResources(session, image, [&](std::string_view name, const Resources& used) {
    printRow(image, name, used);
  });
}

}  // namespace margay::tools::dump

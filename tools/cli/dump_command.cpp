// `margay dump`: prints the device code in a file.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/binary/input_file.h"
#include "emulator/machine/state.h"
#include "tools/cli/shared_options.h"
#include "tools/dump/views.h"

namespace margay::tools {
namespace {

using runtime::IsaChoice;

struct View {
  const char *flag, *help;
  void (*print)(dump::Session&, const dump::Image&);
  std::optional<IsaChoice> isa;
  bool isOfRunningCode = false;
};

constexpr View kViews[] = {
    {"--sass", "Its machine code. The default, or else --ptx if there is none", dump::printSass,
     IsaChoice::Sass},
    {"--ptx", "Its PTX", dump::printPtx, IsaChoice::Ptx},
    {"--ir", "The IR of the code that would run", dump::printIr, {}, true},
    {"--ssa", "The JIT's SSA form of that", dump::printSsa, {}, true},
    {"--lir", "The JIT's low-level IR", dump::printLowLevel, {}, true},
    {"--x86", "The JIT's machine code", dump::printX86, {}, true},
    {"--resources", "Each kernel's registers, and shared, constant and stack bytes",
     dump::printResources}};

struct Request {
  const View* view = nullptr;
  dump::Filter filter;
  dump::Session session;
};

std::vector<Option> optionsFor(Request& request) {
  std::vector<Option> options;
  for (const View& view : kViews) {
    options.push_back(switchOption(view.flag, view.help, [&] {
      if (request.view != nullptr && request.view != &view)
        refuse(kDumpCommand,
               fmt::format("{} and {} cannot be given together", request.view->flag, view.flag));
      request.view = &view;
    }));
  }
  options.insert(
      options.end(),
      {shapeOption("--block", "The block size that the JIT compiles for (default: 256)",
                   request.session.block, machine::kMaxBlockThreads),
       kernelOption("Only this kernel: its mangled name, its signature, or its plain name",
                    [&](const std::string& name) { request.session.kernel = name; }),
       architectureOption("Only code for this architecture; with --ir, the device presented",
                          request.filter.architecture),
       {"--isa", "auto|ptx|sass", "The code that --ir and --resources are about",
        [&](const std::string& value) { request.filter.isa = runtime::parseIsa(value); }}});
  return options;
}

/// Where either kind of code would do, machine code is preferred.
std::vector<dump::Image> selectImages(std::string_view file, Request& request) {
  if (request.view != nullptr) {
    if (request.view->isOfRunningCode) return findChosenImages(file, request.filter);
    request.filter.isa = request.view->isa.value_or(request.filter.isa);
  }
  std::vector<dump::Image> images = findImages(file, request.filter);
  if (std::ranges::count(images, Isa::Sass, &dump::Image::isa) != 0) {
    std::erase_if(images, [](const dump::Image& image) { return image.isa == Isa::Ptx; });
  }
  return images;
}

void printAll(std::string_view file, Request& request) {
  dump::Session& session = request.session;
  const std::vector<dump::Image> images = selectImages(file, request);
  for (const dump::Image& image : images) {
    try {
      const auto natural = image.isa == Isa::Ptx ? dump::printPtx : dump::printSass;
      (request.view != nullptr ? request.view->print : natural)(session, image);
    } catch (const CodeError& error) {
      session.report(error);
    }
  }
  if (images.empty()) {
    constexpr std::string_view kKinds[] = {"device code", "PTX", "machine code (SASS)"};
    const std::optional<u32> architecture = request.filter.architecture;
    throw CodeError(CodeError::Kind::BadImage,
                    fmt::format("it holds no {}{}", kKinds[static_cast<u8>(request.filter.isa)],
                                architecture ? fmt::format(" for sm_{}", *architecture) : ""));
  }
  if (!session.matched && !session.failed) {
    throw CodeError(CodeError::Kind::BadImage,
                    session.kernel ? fmt::format("it has no kernel '{}'; --resources lists them",
                                                 *session.kernel)
                                   : "its device code has no kernel");
  }
}

int run(Arguments arguments) {
  Request request;
  const Syntax syntax{
      .operands = Syntax::Operands::Files,
      .options = optionsFor(request),
      .hasDevice = false,
      .notes = "FILE is an executable, a library, an object file, a fatbin, a cubin or PTX."};
  const std::vector<std::string> paths = parse(kDumpCommand, syntax, arguments);
  if (paths.size() != 1)
    refuse(kDumpCommand, paths.empty() ? "no file to dump" : "more than one file");
  request.session.path = paths[0];
  try {
    printAll(readCodeFile(paths[0], dump::kMaxFileBytes), request);
  } catch (const CodeError& error) {
    request.session.report(error);
  }
  flushOutput();
  return request.session.failed ? 1 : 0;
}

}  // namespace

constinit const Command kDumpCommand{
    "dump", "margay dump [--sass|--ptx|--ir|--x86|--resources] [OPTIONS] FILE",
    "Print the device code in a file", run};

}  // namespace margay::tools

// `margay dump`: prints the device code in a file.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/binary/input_file.h"
#include "emulator/machine/state.h"
#include "tools/cli/flag_values.h"
#include "tools/dump/views.h"

namespace margay::tools {
namespace {

using runtime::IsaChoice;

constexpr const char* kUsage = "margay dump [--sass|--ptx|--ir|--x86|--resources] [OPTIONS] FILE";
constexpr const char* kHelp =
    R"(FILE is an executable, a library, an object file, a fatbin, a cubin or PTX.

  --sass               Its machine code. The default, or else --ptx if there is none
  --ptx                Its PTX
  --ir                 The IR of the code that would run
  --ssa, --lir, --x86  What the JIT makes of that: SSA, low-level IR, or machine code
  --block X[,Y[,Z]]    The block size that it compiles for (default: 256)
  --resources          Each kernel's registers, and shared, constant and stack bytes
  --kernel NAME        Only this kernel: its mangled name, its signature, or its plain name
  --arch sm_NN         Only code for this architecture; with --ir, the device presented
  --isa auto|ptx|sass  The code that --ir and --resources are about
)";

struct View {
  std::string_view flag;
  void (*print)(dump::Session&, const dump::Image&);
  std::optional<IsaChoice> isa;
  bool isOfRunningCode = false;
};

constexpr View kViews[] = {{"--sass", dump::printSass, IsaChoice::Sass},
                           {"--ptx", dump::printPtx, IsaChoice::Ptx},
                           {"--ir", dump::printIr, {}, true},
                           {"--ssa", dump::printSsa, {}, true},
                           {"--lir", dump::printLowLevel, {}, true},
                           {"--x86", dump::printX86, {}, true},
                           {"--resources", dump::printResources}};

struct Request {
  const View* view = nullptr;
  dump::Filter filter;
  dump::Session session;
};

[[noreturn]] void refuse(std::string_view problem) {
  throw Failure(Failure::Status::Usage, fmt::format("{}\n  Usage: {}", problem, kUsage));
}

void takeOption(Arguments& arguments, Request& request) {
  const std::string_view argument = arguments.front();
  const std::string_view flag = argument.substr(0, argument.find('='));
  if (flag == "--kernel") {
    request.session.kernel = takeValue(arguments, "NAME");
    if (request.session.kernel->empty()) refuse("--kernel needs a name");
  } else if (flag == "--arch") {
    request.filter.architecture = takeArchitecture(arguments);
  } else if (flag == "--block") {
    const std::string text = takeValue(arguments, "X[,Y[,Z]]");
    Dim3& block = request.session.block;
    const u32 most = machine::kMaxBlockThreads;
    if (!parseShape(text, block) || std::max({block.x, block.y, block.z}) > most ||
        block.volume() > most)
      refuse(fmt::format("--block takes X[,Y[,Z]] with at most {} threads, not '{}'", most, text));
  } else if (flag == "--isa") {
    try {
      request.filter.isa = runtime::parseIsa(takeValue(arguments, "auto|ptx|sass"));
    } catch (const runtime::OptionError& error) {
      refuse(fmt::format("--isa: {}", error.what()));
    }
  } else {
    const View* view = std::ranges::find(kViews, argument, &View::flag);
    if (view == std::end(kViews)) refuse(fmt::format("unknown option '{}'", argument));
    if (request.view != nullptr && request.view != view) {
      refuse(fmt::format("{} and {} cannot be given together", request.view->flag, view->flag));
    }
    request.view = view;
    arguments = arguments.subspan(1);
  }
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
  std::vector<std::string> paths;
  for (bool options = true; !arguments.empty();) {
    const std::string_view argument = arguments.front();
    if (options && (argument == "--help" || argument == "-h")) {
      fmt::print("Usage: {}\n\n{}. {}", kUsage, kDumpCommand.summary, kHelp);
      return 0;
    }
    if (options && argument == "--") {
      options = false;
    } else if (options && argument.starts_with('-') && argument != "-") {
      takeOption(arguments, request);
      continue;
    } else {
      paths.emplace_back(argument);
    }
    arguments = arguments.subspan(1);
  }
  if (paths.size() != 1) refuse(paths.empty() ? "no file to dump" : "more than one file");
  request.session.path = paths[0];
  try {
    printAll(readCodeFile(paths[0], dump::kMaxFileBytes), request);
  } catch (const CodeError& error) {
    request.session.report(error);
  }
  if (std::fflush(stdout) != 0) throw Failure(Failure::Status::Internal, "cannot write the output");
  return request.session.failed ? 1 : 0;
}

}  // namespace

constinit const Command kDumpCommand{"dump", "Print the device code in a file", run};

}  // namespace margay::tools

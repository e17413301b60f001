// `margay diff`: compares two builds of a kernel.
#include "tools/cli/shared_options.h"
#include "tools/diff/files.h"

namespace margay::tools {
namespace {

int run(Arguments arguments) {
  dump::Filter filter;
  std::vector<std::string> kernels;
  const Syntax syntax{
      .operands = Syntax::Operands::Files,
      .options = {switchOption("--sass", "Compare machine code. The default, if both files have it",
                               [&] { filter.isa = runtime::IsaChoice::Sass; }),
                  switchOption("--ptx", "Compare PTX",
                               [&] { filter.isa = runtime::IsaChoice::Ptx; }),
                  architectureOption(
                      "Only code for this architecture. By default the newest that both have",
                      filter.architecture),
                  kernelOption("Only this kernel. A second names the one in B",
                               [&](const std::string& name) { kernels.push_back(name); })},
      .hasDevice = false,
      .notes = "Each file is a program, a library, an object, a fatbin, a cubin or PTX."};
  const std::vector<std::string> paths = parse(kDiffCommand, syntax, arguments);
  if (paths.size() != 2 || kernels.size() > 2)
    refuse(kDiffCommand, "diff takes two files, and at most two kernels");
  const bool whole = diff::compareFiles(paths[0], paths[1], filter, kernels);
  flushOutput();
  return whole ? 0 : 1;
}

}  // namespace

constinit const Command kDiffCommand{
    "diff", "margay diff [--sass|--ptx] [--arch sm_NN] [--kernel NAME]... A B",
    "Compare two builds of a kernel", run};

}  // namespace margay::tools

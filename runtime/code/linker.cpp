#include "runtime/code/linker.h"

#include <ar.h>
#include <fmt/format.h>

#include <cstring>

#include "emulator/binary/cubin.h"
#include "emulator/binary/fatbin.h"
#include "emulator/binary/host_file.h"
#include "emulator/ptx/load.h"
#include "runtime/code/binary.h"
#include "runtime/code/image_choice.h"

namespace margay::runtime {
namespace {

/// The only member of libcudadevrt.a, as its header names it. The emulator answers its calls.
constexpr std::string_view kDeviceRuntime = "cuda_device_runtime.o/";

std::span<const std::byte> bytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }

bool isFatbin(std::string_view bytes) {
  return bytes.size() >= fatbin::kHeaderBytes && fatbin::hasMagic(bytesOf(bytes));
}

bool isLinkedCubin(std::string_view bytes) {
  return cubin::isCubin(bytesOf(bytes)) && cubin::read(bytesOf(bytes)).linked;
}

}  // namespace

void Linker::requireRelocatable(std::string_view bytes, const std::string& name) const {
  if (options_.foreign != ForeignCode::Refuse) return;
  bool linked = isLinkedCubin(bytes);
  if (isFatbin(bytes)) {
    LoadOptions asDriver = options_;
    asDriver.isa = IsaChoice::Auto;
    const CodeImages images(bytesOf(bytes), name);
    const ImageChoice choice = images.choose(asDriver);
    linked = choice.isPtx() ? choice.standsForCubin && choice.cubin->cubin().linked
                            : choice.image && isLinkedCubin(fatbin::unpack(*choice.image));
  }
  if (!linked) return;
  report(fmt::format("the link input {} is not relocatable\n  Compile it with -rdc=true.", name));
  throw Error(Status::NoKernelImageForDevice);
}

void Linker::add(std::string bytes, const std::string& name, const ptx::TuningOptions& tuning) {
  try {
    if (inputs_.size() == kMaxInputs || bytes.size() > Binary::kMaxBytes) {
      throw CodeError(CodeError::Kind::BadImage,
                      fmt::format("a link takes up to {} inputs, of up to {} bytes each",
                                  kMaxInputs, Binary::kMaxBytes));
    }
    Contents found{tuning};
    if (bytes.starts_with(ARMAG)) {
      scanArchive(bytes, name, found);
    } else {
      scan(bytes, name, false, found);
    }
    if (found.ptx.empty() && !found.needsMachineCode && isFatbin(bytes)) return;
    // libnvJitLink is to compile the same PTX, with the directives that the options have added.
    if (found.ptx.size() == 1 && !bytes.starts_with(ARMAG) &&
        (tuning.maxThreads || tuning.maxRegisters))
      bytes = found.ptx.front().source.text;
    std::ranges::move(found.ptx, std::back_inserter(contents_.ptx));
    contents_.needsMachineCode |= found.needsMachineCode;
    contents_.offersMachineCode |= found.offersMachineCode;
    inputs_.push_back({name, std::move(bytes)});
  } catch (const CodeError& error) {
    throw Error(report(error, "the link input " + name));
  }
}

void Linker::scan(std::string_view bytes, const std::string& name, bool onDemand,
                  Contents& into) const {
  if (elf::hasMagic(bytesOf(bytes)) && !cubin::isCubin(bytesOf(bytes)))
    return scanObject(bytes, name, onDemand, into);
  LoadOptions options = options_;
  const CodeImages images(bytesOf(bytes), name);
  const bool hasPtx = images.holds(fatbin::Image::Kind::Ptx);
  if (options.isa != IsaChoice::Ptx || !hasPtx) options.isa = IsaChoice::Auto;
  const ImageChoice choice = images.choose(options);
  // What is neither may be link-time code, which libnvJitLink reads.
  if (hasPtx || images.holds(fatbin::Image::Kind::Cubin)) {
    try {
      images.admit(choice, options);
    } catch (const Error& error) {
      // As on a GPU, a fatbin with no image to run is left out.
      if (images.isLone() || error.status() != Status::NoKernelImageForDevice) throw;
      return;
    }
  }
  if (!choice.isPtx()) {
    (onDemand ? into.offersMachineCode : into.needsMachineCode) = true;
    return;
  }
  std::string text = fatbin::unpack(*choice.image);
  if (!choice.standsForCubin) text = ptx::tune({name, std::move(text)}, into.tuning);
  // Mistakes are found now, while they can be blamed on an input.
  ptx::loadWith(text, name, choice.cubin ? ptx::Validation::None : ptx::Validation::ForLink);
  into.ptx.push_back({{name, std::move(text)}, onDemand});
}

void Linker::scanObject(std::string_view bytes, const std::string& name, bool onDemand,
                        Contents& into) const {
  const elf::File file = elf::read(bytesOf(bytes));
  const elf::Section* section = file.find("__nv_relfatbin");
  if (section == nullptr) section = file.find(".nv_fatbin");
  if (section == nullptr) return;
  std::string_view rest(reinterpret_cast<const char*>(section->data.data()), section->data.size());
  while (isFatbin(rest)) {
    const size_t size = fatbin::declaredSize(bytesOf(rest));
    scan(rest.substr(0, size), name, onDemand, into);
    rest.remove_prefix(std::min(rest.find_first_not_of('\0', size), rest.size()));
  }
}

void Linker::scanArchive(std::string_view bytes, const std::string& name, Contents& into) const {
  for (const std::span<const std::byte> contents : archiveMembers(bytesOf(bytes))) {
    const std::string_view member(reinterpret_cast<const char*>(contents.data()), contents.size());
    if (member.starts_with(kDeviceRuntime)) return;  // In the table of long names.
    if (elf::hasMagic(contents)) scan(member, name, true, into);
  }
}

Linker::Result Linker::link() const {
  try {
    return linkOrThrow();
  } catch (const CodeError& error) {
    report(fmt::format("cannot link device code: {}", error.what()));
    throw Error(error.kind() == CodeError::Kind::Unsupported ? Status::NotSupported
                                                             : Status::Unknown);
  }
}

Linker::Result Linker::compile(std::string ptx) const {
  if (options_.isa == IsaChoice::Ptx) return {ptx + '\0'};
  try {
    const NamedImage nothing{"<link>", ptx};
    std::string cubin =
        linkMachineCode(inputs_.empty() ? std::span(&nothing, 1) : inputs_, options_.architecture);
    return {std::move(cubin), std::move(ptx)};
  } catch (const CodeError&) {
    // The library is not there, or is older than the PTX, or the PTX is for another GPU.
    return {ptx + '\0'};
  }
}

Linker::Result Linker::linkOrThrow() const {
  if (inputs_.size() == 1 && isLinkedCubin(inputs_[0].bytes)) return {inputs_[0].bytes};
  if (!contents_.needsMachineCode) {
    ptx::Linked linked = ptx::link(contents_.ptx);
    if (linked.text.empty()) linked.text = ".version 6.0\n.target sm_50\n.address_size 64\n";
    if (linked.undefined.empty()) return compile(std::move(linked.text));
    if (!contents_.offersMachineCode) {
      const std::string names = fmt::format("{}", fmt::join(linked.undefined, ", "));
      throw CodeError(CodeError::Kind::BadPtx, "no input defines " + ptx::quoted(names));
    }
  }
  return {linkMachineCode(inputs_, options_.architecture)};
}

}  // namespace margay::runtime

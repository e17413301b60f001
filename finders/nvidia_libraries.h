// Recognises NPP and its like, which cannot work without the driver's private interfaces.
#pragma once

#include <string_view>

namespace margay::finders {

bool isNvidiaLibrary(const char* objectName);
/// Its title, such as "NPP"; null unless it is one of them that cannot work, and that Margay
/// does not supply.
const char* unsupportedLibrary(std::string_view objectName);
/// The same, from the name of one of its functions.
const char* unsupportedLibraryOf(std::string_view function);

/// What to tell a program that asks for the driver's private tables itself, as indented lines.
inline constexpr const char* kAboutPrivateTables =
    "\n  It leads to the driver's private interfaces, which NVIDIA's libraries need.\n"
    "  Margay replaces a statically linked cuBLAS, cuFFT, cuRAND, cuSOLVER or cuSPARSE of CUDA 12 "
    "or 13,\n"
    "  but only in a file that is not stripped. Use such a build, one that links them as shared\n"
    "  libraries, or one without the library.";

/// Whether an object, whose call is about to be refused, is one of them. If that will make it
/// fail, the user is told, once for each library.
bool reportNvidiaLibrary(const char* objectName);

}  // namespace margay::finders

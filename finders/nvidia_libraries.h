// Recognises cuBLAS and its like, which cannot work without the driver's private interfaces.
#pragma once

#include <string_view>

namespace margay::finders {

bool isNvidiaLibrary(const char* objectName);
/// Its title, such as "cuBLAS"; null unless it is one of them that cannot work.
const char* unsupportedLibrary(std::string_view objectName);

/// Whether an object, whose call is about to be refused, is one of them. If that will make it
/// fail, the user is told, once for each library.
bool reportNvidiaLibrary(const char* objectName);

}  // namespace margay::finders

# Inside another project, Margay is still optimised and exact, and keeps bin/ beside lib/. Only
# this directory's variables and properties change.
foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
  set_directory_properties(PROPERTIES ${property} "")
endforeach()

# Flags that choose a toolchain stay. These would change results, or stop the library from being
# loaded into other programs.
set(unwanted "-W[^l ][^ ]*|-Ofast|--coverage|-static|-march=[^ ]*|-f[^u ][^ ]*|-funsafe[^ ]*")
foreach(kind C CXX ASM EXE_LINKER SHARED_LINKER MODULE_LINKER)
  string(REGEX REPLACE " (${unwanted})" "" CMAKE_${kind}_FLAGS " ${CMAKE_${kind}_FLAGS}")
  string(STRIP "${CMAKE_${kind}_FLAGS}" CMAKE_${kind}_FLAGS)
endforeach()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)
endif()
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} configuration)
  set(CMAKE_CXX_FLAGS_${configuration} -O2)
  set(CMAKE_${configuration}_POSTFIX "")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_${configuration} OFF)
  unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${configuration})
  unset(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${configuration})
endforeach()

set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
foreach(checker CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
  set(CMAKE_CXX_${checker} "")
endforeach()

enable_language(ASM)

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/exports/versions.map)

add_library(margay_supported_calls STATIC supported_calls.cpp)
margay_strict(margay_supported_calls)
target_link_libraries(margay_supported_calls PUBLIC margay_base)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS common/*.cpp cudart/*.cpp driver/*.cpp exports/*.cpp
     libraries/*.cpp nvml/*.cpp redirect/*.cpp)
set(symbols exports/runtime_symbols.S exports/library_symbols.S)
add_library(margay_shim SHARED ${sources} ${symbols})
margay_strict(margay_shim)
set_source_files_properties(${symbols} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(margay_shim PRIVATE margay_runtime margay_finders ${CMAKE_DL_LIBS})
# With the driver's soname, the preloaded library also answers for libcuda.so.1. Patched runtimes
# jump into it, so it must never be unloaded. The disk cache needs its build id.
set_target_properties(margay_shim PROPERTIES OUTPUT_NAME margay NO_SONAME ON
                      LINK_DEPENDS ${version_script})
target_link_options(margay_shim PRIVATE
  LINKER:-soname,libcuda.so.1 LINKER:--version-script=${version_script} LINKER:-z,nodelete
  LINKER:-Bsymbolic-functions LINKER:--build-id=sha1)
margay_self_contained(margay_shim)

# What `margay run` puts on the library path, for programs that need NVIDIA's libraries by name.
set(stand_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/margay)
file(MAKE_DIRECTORY ${stand_ins})
include(${PROJECT_SOURCE_DIR}/cmake/sonames.cmake)
foreach(name libmargay.so ${margay_driver_names} ${margay_library_sonames})
  file(CREATE_LINK ../libmargay.so ${stand_ins}/${name} SYMBOLIC)
endforeach()

add_custom_target(margay_libraries DEPENDS margay_shim)

# What `margay run` puts on PATH.
file(GLOB smi_sources CONFIGURE_DEPENDS nvidia_smi/*.cpp)
add_executable(margay_smi ${smi_sources} nvml/inventory.cpp)
margay_strict(margay_smi)
target_link_libraries(margay_smi PRIVATE margay_runtime)
set_target_properties(margay_smi PROPERTIES OUTPUT_NAME nvidia-smi
                      RUNTIME_OUTPUT_DIRECTORY ${stand_ins}/bin$<0:>)
add_dependencies(margay_libraries margay_smi)

# The loader reads past the end of a bare $ORIGIN, which Valgrind would report.
function(margay_stand_in target source)
  add_library(${target} SHARED ${source})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${stand_ins} LINKER_LANGUAGE C
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../margay)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
  add_dependencies(margay_libraries ${target})
endfunction()

# One that has the symbols of one version of CUDA, as jumps into libmargay.so.
function(margay_versioned_stand_in target source major)
  margay_stand_in(${target} ${source})
  target_compile_definitions(${target} PRIVATE MARGAY_STAND_IN=${major})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(${target} PRIVATE LINKER:--version-script=${version_script}
                      $<TARGET_FILE:margay_shim>)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${version_script})
  add_dependencies(${target} margay_shim)
endfunction()

foreach(version 11.0 12 13)
  string(SUBSTRING ${version} 0 2 major)
  margay_versioned_stand_in(margay_cudart${major} exports/runtime_symbols.S ${major})
  set_target_properties(margay_cudart${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${version})
endforeach()
margay_versioned_stand_in(margay_cuda12 exports/library_symbols.S 12)

# See claimSonames. A library that has no soname is needed by the name that it was linked with.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_library(margay_nameless MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(margay_nameless PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}$<0:>)
margay_stand_in(margay_sonames ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
add_dependencies(margay_sonames margay_nameless)
target_link_options(margay_sonames PRIVATE -L${CMAKE_CURRENT_BINARY_DIR} LINKER:--disable-new-dtags)
foreach(name ${margay_library_sonames})
  file(CREATE_LINK libmargay_nameless.so ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  target_link_libraries(margay_sonames PRIVATE -l:${name})
endforeach()

enable_language(ASM)

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/exports/versions.map)

add_library(margay_supported_calls STATIC supported_calls.cpp)
margay_strict(margay_supported_calls)
target_link_libraries(margay_supported_calls PUBLIC margay_base)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS common/*.cpp cudart/*.cpp driver/*.cpp exports/*.cpp
     nvml/*.cpp redirect/*.cpp)
add_library(margay_shim SHARED ${sources} exports/runtime_symbols.S)
margay_strict(margay_shim)
set_source_files_properties(exports/runtime_symbols.S PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(margay_shim PRIVATE margay_runtime margay_finders ${CMAKE_DL_LIBS})
# With the driver's soname, the preloaded library also answers for libcuda.so.1. Patched runtimes
# jump into it, so it must never be unloaded.
set_target_properties(margay_shim PROPERTIES OUTPUT_NAME margay NO_SONAME ON
                      LINK_DEPENDS ${version_script})
target_link_options(margay_shim PRIVATE
  LINKER:-soname,libcuda.so.1 LINKER:--version-script=${version_script} LINKER:-z,nodelete
  LINKER:-Bsymbolic-functions)
margay_self_contained(margay_shim)

# What `margay run` puts on the library path, for programs that need NVIDIA's libraries by name.
set(stand_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/margay)
file(MAKE_DIRECTORY ${stand_ins})
foreach(name libmargay.so libcuda.so libcuda.so.1 libnvidia-ml.so.1)
  file(CREATE_LINK ../libmargay.so ${stand_ins}/${name} SYMBOLIC)
endforeach()

add_custom_target(margay_libraries DEPENDS margay_shim)
foreach(version 11.0 12 13)
  string(SUBSTRING ${version} 0 2 major)
  set(target margay_cudart${major})
  add_library(${target} SHARED exports/runtime_symbols.S)
  target_compile_definitions(${target} PRIVATE MARGAY_STAND_IN=${major})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(${target} PRIVATE LINKER:--version-script=${version_script})
  target_link_options(${target} PRIVATE LINKER:--no-as-needed $<TARGET_FILE:margay_shim>)
  add_dependencies(${target} margay_shim)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME cudart SUFFIX .so.${version} LIBRARY_OUTPUT_DIRECTORY ${stand_ins}
    LINKER_LANGUAGE C LINK_DEPENDS ${version_script} BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN)
  add_dependencies(margay_libraries ${target})
endforeach()

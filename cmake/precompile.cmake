# Precompiled headers halve a cold build, and ccache, where there is one, speeds up later ones.
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

# Has a target use cmake/<header>.h, which is compiled once, with the options that follow.
function(margay_precompile target header)
  set(provider margay_${header}_header)
  if(NOT TARGET ${provider})
    file(CONFIGURE OUTPUT ${provider}.cpp CONTENT "")
    add_library(${provider} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${provider}.cpp)
    target_link_libraries(${provider} PRIVATE margay_base)
    target_compile_options(${provider} PRIVATE ${ARGN})
    # An absolute path here would keep two checkouts from sharing a compiler cache.
    target_precompile_headers(${provider} PRIVATE <cmake/${header}.h>)
  endif()
  target_compile_options(${target} PRIVATE -fPIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  target_precompile_headers(${target} REUSE_FROM ${provider})
endfunction()

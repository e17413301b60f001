# A library that is loaded into other programs needs nothing but glibc and libgcc_s. Whatever else
# it brought would take the place of the program's own copy, or of a later plugin's.
add_library(margay_fmt OBJECT ${CMAKE_CURRENT_LIST_DIR}/fmt.cpp)
target_link_libraries(margay_fmt PRIVATE margay_base)

function(margay_self_contained target)
  target_link_libraries(${target} PRIVATE margay_fmt)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed LINKER:-z,defs)
  # The sanitizers learn of exceptions, and of the guards of statics, through the shared library.
  if(NOT MARGAY_TSAN AND NOT MARGAY_ASAN)
    target_link_options(${target} PRIVATE -static-libstdc++)
  endif()
endfunction()

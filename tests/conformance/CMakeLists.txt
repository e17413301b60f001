file(GLOB sources CONFIGURE_DEPENDS suite/*.cpp)
add_library(margay_conformance STATIC ${sources})
target_compile_definitions(margay_conformance PUBLIC MARGAY_CONFORMANCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(margay_conformance PUBLIC margay_test_support ${CMAKE_DL_LIBS})

# Built only on request, to make recordings or to look into a difference.
add_executable(record_forms EXCLUDE_FROM_ALL record_forms/main.cpp)
target_compile_options(record_forms PRIVATE -O0)
target_link_libraries(record_forms PRIVATE margay_conformance)

margay_unit_tests(margay_conformance)

# Hiding AVX2 from glibc selects the handlers for hosts that lack it, and turns the JIT off.
add_test(NAME conformance_without_avx2 COMMAND conformance_tests)
set_tests_properties(conformance_without_avx2 PROPERTIES
                     ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2)

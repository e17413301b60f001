file(GLOB sources CONFIGURE_DEPENDS suite/*.cpp)
add_library(margay_conformance STATIC ${sources})
target_compile_definitions(margay_conformance PUBLIC MARGAY_CONFORMANCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(margay_conformance PUBLIC margay_test_support ${CMAKE_DL_LIBS})

# Built only on request, to make recordings or to look into a difference.
add_executable(record_forms EXCLUDE_FROM_ALL record_forms/main.cpp)
target_compile_options(record_forms PRIVATE -O0)
target_link_libraries(record_forms PRIVATE margay_conformance)

margay_unit_tests(margay_conformance)

file(GLOB generators CONFIGURE_DEPENDS *.py)
set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases.bin)
add_custom_command(OUTPUT ${cases} DEPENDS ${generators}
                   COMMAND Python3::Interpreter -B -m tests.emulator.ptx.tensor.cases ${cases}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

margay_unit_tests(margay_test_support)
target_sources(tensor_tests PRIVATE ${cases})
target_compile_definitions(tensor_tests PRIVATE MARGAY_TENSOR_CASES="${cases}")

# Products and moves of tiles have code for each width of vector, and for none.
foreach(hidden AVX512F AVX2)
  string(TOLOWER tensor_without_${hidden} name)
  add_test(NAME ${name} COMMAND tensor_tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-${hidden})
endforeach()

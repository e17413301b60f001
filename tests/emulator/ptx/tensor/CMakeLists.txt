file(GLOB generators CONFIGURE_DEPENDS *.py)
set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases.bin)
add_custom_command(OUTPUT ${cases} DEPENDS ${generators}
                   COMMAND Python3::Interpreter -B -m tests.emulator.ptx.tensor.cases ${cases}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

margay_unit_tests(margay_test_support)
target_sources(tensor_tests PRIVATE ${cases})
target_compile_definitions(tensor_tests PRIVATE MARGAY_TENSOR_CASES="${cases}")

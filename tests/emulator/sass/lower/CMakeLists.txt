find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(states ${CMAKE_CURRENT_BINARY_DIR}/states.bin)
add_custom_command(OUTPUT ${states} DEPENDS states.py
                   COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/states.py ${states})

margay_unit_tests(sass/lowering margay_test_support GTest::gmock)
target_sources(sass_lowering_tests PRIVATE ${states})
target_compile_definitions(sass_lowering_tests PRIVATE MARGAY_REGISTER_STATES="${states}")

set(states ${CMAKE_CURRENT_BINARY_DIR}/states.bin)
add_custom_command(OUTPUT ${states} DEPENDS states.py
                   COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/states.py ${states})

margay_unit_tests(margay_test_support GTest::gmock)
target_sources(lower_tests PRIVATE ${states})
target_compile_definitions(lower_tests PRIVATE MARGAY_REGISTER_STATES="${states}")

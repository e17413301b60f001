margay_unit_tests(margay_runtime)

add_test(NAME runtime_checked_routines COMMAND margay check -- $<TARGET_FILE:runtime_tests>
         --gtest_filter=RoutineMistakes.*)
set_tests_properties(runtime_checked_routines PROPERTIES
  PASS_REGULAR_EXPRESSION "in early.*had a scale write.*invalid 256-byte scale.*found 3 faults")

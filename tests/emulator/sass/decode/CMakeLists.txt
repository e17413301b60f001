# Built only on request, for new_words.py and compare.py.
foreach(name draw print)
  add_executable(${name}_words EXCLUDE_FROM_ALL ${name}/main.cpp)
  target_link_libraries(${name}_words PRIVATE margay_emulator)
endforeach()

margay_unit_tests(margay_emulator)

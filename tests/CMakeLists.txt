# Each folder with a *_test.cpp is one GoogleTest program, and each test_*.py one unittest suite.
# CTest names both by their paths.
find_package(GTest REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# FOLDER_tests, from the sources in the caller's folder, linked with the libraries given.
# Test code is not optimised, which halves its build time.
function(margay_unit_tests)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  get_filename_component(name ${path} NAME)
  add_executable(${name}_tests ${sources})
  target_compile_options(${name}_tests PRIVATE -O0)
  margay_precompile(${name}_tests testing -O0 -DGTEST_HAS_PTHREAD=1)
  target_compile_definitions(${name}_tests PRIVATE MARGAY_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gtest_main)
  add_test(NAME ${path} COMMAND ${name}_tests)
endfunction()

# Runs a Python module of the tests, with the arguments that follow.
function(margay_python_test name module)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m ${module} ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(variables MARGAY_TEST_BUILD=${PROJECT_BINARY_DIR} MARGAY_TEST_NVCC=${MARGAY_NVCC}
                CUDA_CACHE_PATH=${PROJECT_BINARY_DIR}/cache)
  set_tests_properties(${name} PROPERTIES COST 100 ENVIRONMENT "${variables}")
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(FILTER suites EXCLUDE REGEX "^python/")  # Only scripts/test_python.sh installs what they need.
foreach(suite ${suites})
  string(REGEX REPLACE "test_(.*)\\.py$" "\\1" name ${suite})
  margay_python_test(${name} unittest -v tests/${suite})
endforeach()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

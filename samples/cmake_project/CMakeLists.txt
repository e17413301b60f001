# A CUDA project whose tests run under Margay. It finds an installed Margay, or with
# -DMARGAY_URL=... fetches and builds one.
cmake_minimum_required(VERSION 3.22)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES OFF)  # nvcc's own default
endif()
project(Scale LANGUAGES CXX CUDA)

if(MARGAY_URL)
  set(MARGAY_TAG main CACHE STRING "The commit of Margay to fetch")
  include(FetchContent)
  FetchContent_Declare(margay GIT_REPOSITORY ${MARGAY_URL} GIT_TAG ${MARGAY_TAG})
  FetchContent_MakeAvailable(margay)
else()
  find_package(Margay 0.1 REQUIRED)
endif()
enable_testing()

add_executable(scale scale.cu)
margay_add_test(NAME plain COMMAND scale 1000)
margay_add_test(NAME shuffled COMMAND scale 1000 OPTIONS --seed 1 --timeout 60)
margay_add_test(NAME checked COMMAND scale 1000 CHECK)

# Tests that are already written need only this line, before them.
margay_wrap_tests(scale OPTIONS --isa sass)
add_test(NAME existing COMMAND scale 1)

# A unit test that drives the kernel itself needs no CUDA toolkit, and no launcher.
add_executable(unit_test unit_test.cpp)
target_link_libraries(unit_test PRIVATE Margay::api)
add_test(NAME unit COMMAND unit_test $<TARGET_FILE:scale>)

# The checks are static assertions, so the test compiles them against the toolkit's headers.
if(MARGAY_NVCC)
  get_filename_component(nvcc_folder ${MARGAY_NVCC} DIRECTORY)
  find_path(MARGAY_CUDA_HEADERS cuda_runtime_api.h
            HINTS ${nvcc_folder}/../include ${nvcc_folder}/../targets/x86_64-linux/include)
endif()
add_test(NAME cuda_shim/abi COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
         -I${PROJECT_SOURCE_DIR} -idirafter ${MARGAY_CUDA_HEADERS}
         ${CMAKE_CURRENT_SOURCE_DIR}/layouts.cc
         ${CMAKE_CURRENT_SOURCE_DIR}/graph_layouts.cc
         ${CMAKE_CURRENT_SOURCE_DIR}/driver_layouts.cc)
if(NOT MARGAY_CUDA_HEADERS)
  set_tests_properties(cuda_shim/abi PROPERTIES DISABLED TRUE)
endif()

add_test(NAME cuda_shim/entry_points_page
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/entry_points.py --check)

# A few fixed seeds of the kernel generator. Each test has a work folder of its own.
function(margay_generated_test name)
  margay_python_test(generated/${name} tests.generated.generate test ${CMAKE_CURRENT_BINARY_DIR}/${name}
    ${ARGN} --nvcc ${MARGAY_NVCC} --margay ${PROJECT_BINARY_DIR}/bin/margay)
  if(NOT MARGAY_NVCC)
    set_tests_properties(generated/${name} PROPERTIES DISABLED TRUE)
  endif()
endfunction()

margay_generated_test(mixture 1 2 3)
margay_generated_test(polling 6 --volatile --kinds flow lists warp exits jumps)
# The JIT keeps the lanes of a group in two strands, and an R2UR must still compare them all.
margay_generated_test(split_group 1104 --only 16 --launches 4 --images sm_90)
# A recursive function with volatile loads seems to poll, and its lanes must still reconverge.
margay_generated_test(polling_recursion 1130 --only 17 --launches 4 --images sm_90 --volatile)

margay_unit_tests(margay_test_support)

# Without AVX-512, the JIT has another target.
add_test(NAME engines_without_avx512 COMMAND engines_tests)
set_tests_properties(engines_without_avx512 PROPERTIES
                     ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F)

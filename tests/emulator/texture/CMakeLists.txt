margay_unit_tests(margay_emulator)

add_test(NAME texture_without_avx512 COMMAND texture_tests)
set_tests_properties(texture_without_avx512 PROPERTIES
                     ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F)

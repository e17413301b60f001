margay_unit_tests(margay_test_support ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE})

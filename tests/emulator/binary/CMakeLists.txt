margay_unit_tests(binary margay_emulator ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE})

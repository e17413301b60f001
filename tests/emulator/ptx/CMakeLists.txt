margay_unit_tests(ptx margay_test_support GTest::gmock)

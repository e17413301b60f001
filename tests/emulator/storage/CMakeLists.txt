margay_unit_tests(margay_test_support GTest::gmock)

margay_unit_tests(embed margay_base margay_api)

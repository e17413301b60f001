# find_package(Margay) gives Margay::margay, Margay::api and the functions in MargayTesting.cmake.
include("${CMAKE_CURRENT_LIST_DIR}/MargayTargets.cmake")
get_target_property(_margay_command Margay::margay LOCATION)
set_target_properties(Margay::margay PROPERTIES MARGAY_COMMAND "${_margay_command}")
unset(_margay_command)
include("${CMAKE_CURRENT_LIST_DIR}/MargayTesting.cmake")

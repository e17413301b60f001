# What `cmake --install` puts in a prefix, and the packages that CPack makes of it. The command
# finds its libraries in ../lib, so that folder is never lib64 or a multiarch one.
include(CMakePackageConfigHelpers)

install(TARGETS margay margay_api EXPORT MargayTargets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS margay_shim margay_tools margay_cudart11 margay_cudart12 margay_cudart13
                margay_cuda12 margay_sonames margay_thread_pool margay_tbb_imports
        LIBRARY DESTINATION lib/margay)
install(TARGETS margay_smi RUNTIME DESTINATION lib/margay/bin)
if(TARGET margay_library_calls)
  install(TARGETS margay_library_calls LIBRARY DESTINATION lib/margay)
endif()
install(FILES ${MARGAY_TBB_COPY} DESTINATION lib/margay)
install(SCRIPT cmake/install_links.cmake)
install(DIRECTORY include/ DESTINATION include)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/margay)
install(DIRECTORY docs DESTINATION share/doc/margay)

set(version_file ${PROJECT_BINARY_DIR}/package/MargayConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(EXPORT MargayTargets NAMESPACE Margay:: DESTINATION lib/cmake/Margay)
install(FILES cmake/MargayConfig.cmake cmake/MargayTesting.cmake ${version_file}
        DESTINATION lib/cmake/Margay)

# pyproject.toml installs this component after the rest.
find_package(zydis 4 REQUIRED)
install(CODE "set(margay_zydis [[$<TARGET_SONAME_FILE:Zydis::Zydis>]])" COMPONENT wheel EXCLUDE_FROM_ALL)
install(SCRIPT cmake/install_wheel.cmake COMPONENT wheel EXCLUDE_FROM_ALL)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git" "^${PROJECT_SOURCE_DIR}/build" "/__pycache__/")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME margay)
set(CPACK_PACKAGE_FILE_NAME margay-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_VENDOR "The Margay project")
set(CPACK_PACKAGE_CONTACT "The Margay project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs CUDA programs on a CPU")
set(CPACK_PACKAGE_DESCRIPTION "Margay runs unmodified CUDA binaries on an x86-64 machine with no GPU,
and can check, debug and profile their kernels.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

# The library behind include/margay/margay.h.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(margay_api SHARED ${sources})
add_library(Margay::api ALIAS margay_api)
margay_strict(margay_api)
# The public classes keep their state in types that are not exported, which GCC warns of.
target_compile_options(margay_api PRIVATE -Wno-attributes)
target_link_libraries(margay_api PRIVATE margay_runtime)
target_include_directories(margay_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:include>)
target_compile_features(margay_api INTERFACE cxx_std_17)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(margay_api PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs
                    LINKER:--as-needed)
set_target_properties(margay_api PROPERTIES EXPORT_NAME api SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${exports})

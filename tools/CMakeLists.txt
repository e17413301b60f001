find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(zydis 4 REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)

# The command and the library each take from this what they use.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tools/(cli/[^/]*|tool_library)\\.cpp$")
add_library(margay_tool_code STATIC ${sources})
margay_strict(margay_tool_code)
target_link_libraries(margay_tool_code PUBLIC margay_runtime PRIVATE margay_finders margay_supported_calls nlohmann_json::nlohmann_json)
set_source_files_properties(dump/x86.cpp PROPERTIES COMPILE_DEFINITIONS
                            MARGAY_ZYDIS="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")

add_library(margay_tools MODULE tool_library.cpp)
margay_strict(margay_tools)
target_link_libraries(margay_tools PRIVATE margay_tool_code)
margay_self_contained(margay_tools)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(margay_tools PRIVATE LINKER:--version-script=${exports})
set_target_properties(margay_tools PROPERTIES LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/margay)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(margay ${commands})
margay_strict(margay)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS
                            MARGAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(margay PRIVATE margay_tool_code CLI11::CLI11 ${EDIT_LIBRARY} ${DW_LIBRARY})
add_dependencies(margay margay_libraries margay_tools)

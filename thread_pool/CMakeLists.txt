# A process has one library for each soname, and one pool of threads for each TBB. Margay must take
# neither from the program, and oneTBB has no static build. So it uses a renamed copy.
find_package(TBB REQUIRED)
get_target_property(tbb TBB::tbb LOCATION)

set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/margay)
set(MARGAY_TBB_COPY ${folder}/libtbb-mg.so)
set(MARGAY_TBB_COPY ${MARGAY_TBB_COPY} PARENT_SCOPE)
set(imports ${CMAKE_CURRENT_BINARY_DIR}/imports.ld)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${MARGAY_TBB_COPY} ${imports}
  COMMAND ${CMAKE_COMMAND} -E env NM=${CMAKE_NM}
          bash ${CMAKE_CURRENT_SOURCE_DIR}/copy_tbb.sh ${tbb} ${MARGAY_TBB_COPY} ${imports}
  DEPENDS copy_tbb.sh ${tbb} VERBATIM)

# What the copy gets in place of libstdc++.so.6.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(margay_tbb_imports SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp ${imports})
target_link_options(margay_tbb_imports PRIVATE -static-libstdc++ ${imports} LINKER:-z,defs)
set_target_properties(margay_tbb_imports PROPERTIES OUTPUT_NAME margay++ LINK_DEPENDS ${imports})

add_library(margay_thread_pool MODULE tbb_pool.cpp)
target_compile_definitions(margay_thread_pool PRIVATE tbb=uAb)
target_compile_options(margay_thread_pool PRIVATE -Wall -Wextra -ffp-contract=off -fno-math-errno)
target_include_directories(margay_thread_pool PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(margay_thread_pool SYSTEM PRIVATE
                           $<TARGET_PROPERTY:TBB::tbb,INTERFACE_INCLUDE_DIRECTORIES>)
# The copy has no search path, so the module loads both.
target_link_options(margay_thread_pool PRIVATE LINKER:--no-as-needed LINKER:-z,defs)
target_link_libraries(margay_thread_pool PRIVATE ${MARGAY_TBB_COPY} margay_tbb_imports)
target_link_options(margay_thread_pool PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
set_target_properties(margay_thread_pool margay_tbb_imports PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${folder} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

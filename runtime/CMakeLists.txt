set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS context)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

margay_library(margay_runtime)
target_include_directories(margay_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(margay_runtime
  PUBLIC margay_emulator $<TARGET_NAME_IF_EXISTS:margay_jit>
  PRIVATE Boost::context Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(margay_runtime margay_thread_pool)

# libmargay_libraries.so: every library's calls, with a private copy of all that they compute with.
find_library(MARGAY_OPENBLAS libopenblas64.a PATH_SUFFIXES openblas64-openmp NO_DEFAULT_PATH
             PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_path(MARGAY_CBLAS_HEADERS openblas64-openmp/cblas.h)
find_path(MARGAY_LAPACK_HEADERS lapack.h)
find_path(MARGAY_EIGEN_HEADERS Eigen/SparseCore PATH_SUFFIXES eigen3)
find_path(MARGAY_POCKETFFT_HEADERS pocketfft_hdronly.h PATH_SUFFIXES gemmi/third_party)
find_path(MARGAY_RANDOM123_HEADERS Random123/philox.h)
find_path(MARGAY_ROCRAND_HEADERS rocrand/rocrand_sobol32_precomputed.h)
find_library(MARGAY_NNG libnng.a)
foreach(part OPENBLAS CBLAS_HEADERS LAPACK_HEADERS EIGEN_HEADERS POCKETFFT_HEADERS RANDOM123_HEADERS
             ROCRAND_HEADERS NNG)
  if(NOT MARGAY_${part})
    message(WARNING "MARGAY_${part} was not found, so this build will refuse calls of cuBLAS and "
                    "the other libraries. scripts/common.sh lists the packages to install.")
    return()
  endif()
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(margay_library_calls MODULE ${sources})
margay_strict(margay_library_calls)
target_compile_options(margay_library_calls PRIVATE -Wno-psabi)  # Wide vectors cross no call.
set_source_files_properties(cudnn/core/x86/tile_kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
# At -O2, GCC vectorises only the loops whose lengths it knows, and none that chooses between floats.
if(NOT MARGAY_ASAN)
  set_source_files_properties(cudnn/core/pointwise.cpp cudnn/legacy/batch_norm.cpp PROPERTIES
                              COMPILE_OPTIONS "-O3;-fno-trapping-math")
endif()
find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(margay_library_calls PRIVATE nlohmann_json::nlohmann_json)
margay_self_contained(margay_library_calls)
target_include_directories(margay_library_calls SYSTEM PRIVATE
  ${MARGAY_CBLAS_HEADERS}/openblas64-openmp ${MARGAY_LAPACK_HEADERS} ${MARGAY_EIGEN_HEADERS}
  ${MARGAY_POCKETFFT_HEADERS} ${MARGAY_RANDOM123_HEADERS} ${MARGAY_ROCRAND_HEADERS})
target_link_libraries(margay_library_calls PRIVATE margay_emulator ${MARGAY_OPENBLAS} -l:libgfortran.a)

# Debian's NNG reaches stdout and stderr in a way that only a program can, so it gets others.
set(nng ${CMAKE_CURRENT_BINARY_DIR}/libnng.a)
add_custom_command(OUTPUT ${nng} DEPENDS ${MARGAY_NNG} VERBATIM
  COMMAND ${CMAKE_OBJCOPY} --redefine-sym stdout=margay_nng_stdout
          --redefine-sym stderr=margay_nng_stderr ${MARGAY_NNG} ${nng})
target_sources(margay_library_calls PRIVATE ${nng})
target_link_libraries(margay_library_calls PRIVATE
  ${nng} -l:libmbedtls.a -l:libmbedx509.a -l:libmbedcrypto.a)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/openblas/keep_at_exit.ld)
target_link_options(margay_library_calls PRIVATE LINKER:--version-script=${exports} LINKER:-T,${script}
                    LINKER:--wrap=getenv LINKER:--wrap=pthread_atfork LINKER:--gc-sections)
set_target_properties(margay_library_calls PROPERTIES OUTPUT_NAME margay_libraries
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/margay$<0:>
  LINK_DEPENDS "${exports};${script}")
add_dependencies(margay_libraries margay_library_calls)

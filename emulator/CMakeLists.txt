find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
find_library(LZ4_ARCHIVE liblz4.a REQUIRED)
find_path(CEREAL_INCLUDE_DIR cereal/cereal.hpp REQUIRED)

margay_library(margay_emulator)
target_include_directories(margay_emulator SYSTEM PUBLIC ${CEREAL_INCLUDE_DIR})
target_link_libraries(margay_emulator PRIVATE ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE})

# These are built a second time, for AVX-512: see machine/x86/simd.h.
add_library(margay_emulator_avx512 OBJECT
  machine/x86/dense_bytes.cpp machine/x86/dense_floats.cpp machine/x86/tile_reader_simd.cpp
  machine/x86/texture_access.cpp machine/x86/texture_filter.cpp)
target_compile_definitions(margay_emulator_avx512 PRIVATE MARGAY_WIDE_VECTORS)
# With 32 registers, it pays to order the instructions before they are allocated.
target_compile_options(margay_emulator_avx512 PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
target_link_libraries(margay_emulator_avx512 PRIVATE margay_base)
margay_strict(margay_emulator_avx512)
target_sources(margay_emulator PRIVATE $<TARGET_OBJECTS:margay_emulator_avx512>)

# These are short loops over lanes, texels or channels, which -O2 neither unrolls nor vectorises.
if(NOT MARGAY_FUZZ AND NOT MARGAY_ASAN)
  set_source_files_properties(
    interp/interpreter.cpp machine/ops/load_store.cpp machine/ops/mma.cpp machine/ops/pure.cpp
    machine/ops/system.cpp machine/schedule/synchronisation.cpp texture/filter.cpp texture/sampler.cpp
    machine/ops/warp_textures.cpp machine/ops/collectives.cpp machine/x86/dense_floats.cpp
    machine/x86/dense_bytes.cpp machine/x86/dense_doubles.cpp
    machine/ops/copy.cpp machine/ops/matrix_moves.cpp machine/x86/tile_reader_simd.cpp
    machine/ops/tile_product.cpp machine/ops/warpgroup_mma.cpp
    machine/tmem/moves.cpp machine/tmem/panel.cpp machine/tmem/product.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
  set_source_files_properties(machine/ops/mma_nibbles.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
endif()

# GCC makes good code of wide vectors in a template only if the whole file may use them. None of
# this arithmetic rounds, so fusing changes no bit. Loading a constant is quicker than building it.
set_source_files_properties(machine/x86/special_functions_avx2.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "-O3;-mavx2;-mfma;-ffp-contract=fast;$<$<CXX_COMPILER_ID:GNU>:-mtune-ctrl=^inter_unit_moves_to_vec>")

find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
find_library(LZ4_ARCHIVE liblz4.a REQUIRED)

margay_library(margay_emulator)
target_link_libraries(margay_emulator PRIVATE ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE})

# These are short loops over lanes, texels or channels, which -O2 neither unrolls nor vectorises.
if(NOT MARGAY_FUZZ AND NOT MARGAY_ASAN)
  set_source_files_properties(
    interp/interpreter.cpp machine/ops/load_store.cpp machine/ops/mma.cpp machine/ops/pure.cpp
    machine/ops/system.cpp machine/schedule/synchronisation.cpp texture/filter.cpp texture/sampler.cpp
    machine/ops/warp_textures.cpp machine/ops/collectives.cpp machine/x86/dense_floats.cpp
    machine/x86/dense_products.cpp machine/ops/tile_product.cpp machine/ops/warpgroup_mma.cpp
    machine/tmem/moves.cpp machine/tmem/panel.cpp machine/tmem/product.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
  set_source_files_properties(machine/ops/mma_nibbles.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
  # None of its arithmetic rounds, so fusing changes no bit.
  set_source_files_properties(machine/x86/special_functions.cpp
    PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-trapping-math")
endif()

# Runs at install time, after all else, and makes of the prefix what a wheel can hold.
set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
if(NOT EXISTS ${prefix}/lib/margay/libmargay_libraries.so)
  message(FATAL_ERROR "This build lacks cuBLAS and the other libraries, which a wheel must have. "
                      "scripts/common.sh lists the packages to install.")
endif()

# A wheel has no links. The command makes those that the loader needs, from this list.
include(${CMAKE_CURRENT_LIST_DIR}/sonames.cmake)
set(links ${margay_driver_names} ${margay_library_sonames})
list(JOIN links "\n" lines)
file(WRITE ${prefix}/lib/margay/links.txt "${lines}\n")
list(TRANSFORM links PREPEND ${prefix}/lib/margay/)
file(READ_SYMLINK ${prefix}/lib/libmargay_api.so api)
file(REMOVE ${links} ${prefix}/lib/libmargay.so ${prefix}/lib/libmargay_api.so)
file(WRITE ${prefix}/lib/libmargay_api.so "INPUT(${api})\n")

# auditwheel cannot see that the command opens Zydis.
get_filename_component(zydis_name ${margay_zydis} NAME)
file(MAKE_DIRECTORY ${prefix}/lib/zydis)
file(COPY_FILE ${margay_zydis} ${prefix}/lib/zydis/${zydis_name})
execute_process(COMMAND patchelf --set-rpath $ORIGIN/../lib/zydis ${prefix}/bin/margay
                COMMAND_ERROR_IS_FATAL ANY)

# The notices of all that docs/third-party.md lists, and the licences to which Debian's refer.
set(notices ${prefix}/share/doc/margay/licenses)
file(MAKE_DIRECTORY ${notices})
file(GLOB boost RELATIVE /usr/share/doc /usr/share/doc/libboost-context1*-dev)
foreach(package ${boost} gemmi-dev libbsd0 libbz2-1.0 libcereal-dev libcli11-dev libdw-dev
                libedit-dev libeigen3-dev libelf-dev libfmt-dev libgfortran5 liblz4-dev liblzma5
                libmbedtls-dev libmd0 libnng-dev libopenblas64-openmp-dev librandom123-dev
                librocrand-dev libstdc++6 libtbb-dev libtinfo6 libxbyak-dev libxxhash-dev
                libzstd-dev libzycore-dev libzydis-dev nlohmann-json3-dev)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${notices}/${package}.txt RESULT failure)
  if(failure)
    message(WARNING "The wheel lacks the licence of ${package}. Add it before you pass the wheel on.")
  endif()
endforeach()
file(GLOB texts /usr/share/common-licenses/*-[0-9]* /usr/share/common-licenses/BSD)
file(COPY ${texts} DESTINATION ${notices}/common-licenses)

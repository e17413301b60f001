#!/bin/bash
# copy_tbb.sh LIBTBB COPY LINKER_SCRIPT
#
# Copies oneTBB under names that no program's TBB has, and writes the linker script of a library
# that gives the copy what it imports from libstdc++.
set -euo pipefail
export LC_ALL=C

# Each new name is as long as the old. An exported one has the same GNU hash too, which takes 33
# times a character and adds the next: so one goes up by 1, and the next down by 33.
sed -e 's/3tbb6detail/3uAb6detail/g' -e 's/TBB_runtime/U!B_runtime/g' \
  -e 's/libtbb\.so\.12/libtbb-mg.so/g' -e 's/libstdc++\.so\.6/libmargay++.so/g' \
  -e 's/libtbb\(malloc\|bind\)/no-tbb\1/g' "$1" >"$2"

"${NM:-nm}" --dynamic --undefined-only "$1" |
  awk -F '[ @]+' '$4 ~ /^(GLIBCXX|CXXABI)_/ { names[$4] = names[$4] $3 "; "; print "EXTERN(" $3 ")" }
    END { for (version in names) print "VERSION { " version " { global: " names[version] "}; }"
          print "VERSION { MARGAY { local: *; }; }" }' >"$3"

// The runtime's versioned symbols, each a jump through margay_runtime_functions.
//
// libmargay.so has those of every runtime. A stand-in libcudart has those of MARGAY_STAND_IN alone,
// so that dlsym on it gives that version's ABI.

.macro export name, major, separator, suffix
  .globl margay_cuda\major\()_\name
  .type margay_cuda\major\()_\name, @function
  .symver margay_cuda\major\()_\name, \name\separator\()libcudart.so.\major\suffix
margay_cuda\major\()_\name:
  mov margay_runtime_functions@GOTPCREL(%rip), %r11
  jmp *(.Lrow + 8 * (\major - 11))(%r11)
  .size margay_cuda\major\()_\name, . - margay_cuda\major\()_\name
.endm

.macro entry name
#if !defined(MARGAY_STAND_IN)
  export \name, 11, @, .0
  export \name, 12, @
  export \name, 13, @@
#elif MARGAY_STAND_IN == 11
  export \name, 11, @@, .0
#else
  export \name, MARGAY_STAND_IN, @@
#endif
  .set .Lrow, .Lrow + 24
.endm

.text
.set .Lrow, 0
#define MARGAY_RUNTIME_NAME(name) entry name
#include "finders/runtime_names.inc"

.section .note.GNU-stack, "", @progbits

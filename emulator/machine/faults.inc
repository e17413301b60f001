// Every cause of a fault, with its words: MARGAY_FAULT(cause, kind, title, what the thread did).
// A name in braces is a field of Problem. {access} and {accessed} are its nameOfAccess and verbOf.

MARGAY_FAULT(Unallocated, IllegalAddress, "invalid {access}",
             "{accessed} address {address:#x}, which is in no device allocation: is it a host pointer, or freed?")
MARGAY_FAULT(OutsideAllocation, IllegalAddress, "invalid {access}",
             "{accessed} address {address:#x}, which is read-only or at the end of an allocation")
MARGAY_FAULT(OutsideShared, IllegalAddress, "invalid {access}",
             "{accessed} address {address:#x}, outside the block's shared memory, which ends at {limit:#x}")
MARGAY_FAULT(OutsideLocal, IllegalAddress, "invalid {access}",
             "{accessed} address {address:#x}, outside the thread's {limit} bytes of local memory")
MARGAY_FAULT(OutsideBank, IllegalAddress, "invalid {access}",
             "{accessed} address {address:#x}, which is read-only or outside the constant bank")
MARGAY_FAULT(NotMulticast, IllegalAddress, "invalid reducing load",
             "used an address that is not that of a multicast object, and Margay has none")
MARGAY_FAULT(Misaligned, MisalignedAddress, "misaligned {access}",
             "{accessed} address {address:#x}, which is not a multiple of {size}")
MARGAY_FAULT(LocalAddress, InvalidAddressSpace, "invalid address space",
             "used a local address where none is allowed")
MARGAY_FAULT(UnsharedAddress, InvalidAddressSpace, "invalid address space",
             "used an address outside shared memory where only that is allowed")

MARGAY_FAULT(CopySourceTooLarge, IllegalInstruction, "invalid size of an asynchronous copy",
             "gave a source of {given} bytes to a copy of {limit}")
MARGAY_FAULT(RaggedCopy, IllegalInstruction, "invalid size of an asynchronous copy",
             "copied {given} bytes, which is not a multiple of {size}")
MARGAY_FAULT(BadTensorCopy, IllegalInstruction, "invalid tensor copy", "{reason}")
MARGAY_FAULT(MisalignedTensorCopy, MisalignedAddress, "misaligned tensor copy", "{reason}")
MARGAY_FAULT(TensorCopyOutOfBounds, IllegalAddress, "invalid tensor copy", "{reason}")
MARGAY_FAULT(TooManyArrivals, Trap, "invalid use of an mbarrier",
             "made {given} arrivals at a barrier that awaits {limit}")
MARGAY_FAULT(TooManyBytes, Trap, "invalid use of an mbarrier",
             "left it awaiting {given} bytes; the limit is {limit} either way")
MARGAY_FAULT(LateArrival, Trap, "invalid use of an mbarrier",
             "arrived at a barrier whose phase the same instruction has completed")
MARGAY_FAULT(BadBarrier, IllegalInstruction, "invalid barrier",
             "named barrier {given} and {size} threads; there are {limit} barriers, which count whole warps")
MARGAY_FAULT(BadMatrixDescriptor, IllegalAddress, "invalid matrix descriptor", "{reason}")
MARGAY_FAULT(BadTmemInstruction, IllegalInstruction, "invalid use of tensor memory", "{reason}")
MARGAY_FAULT(BadTmemAddress, IllegalAddress, "invalid address in tensor memory", "{reason}")
MARGAY_FAULT(BadTmemAllocation, Trap, "invalid allocation of tensor memory", "{reason}")
MARGAY_FAULT(TmemLeak, TmemLeak, "leak of tensor memory",
             "allocated it, and the block ended with {given} columns that it had not freed")

MARGAY_FAULT(BadHandle, IllegalAddress, "invalid {object} object",
             "used handle {address:#x}, which names no {object}: was it destroyed, or its memory freed?")
MARGAY_FAULT(TexelOutOfBounds, IllegalAddress, "invalid {object} access", "{reason}")
MARGAY_FAULT(MisalignedTexel, MisalignedAddress, "misaligned {object} access", "{reason}")
MARGAY_FAULT(UnsupportedTexel, IllegalInstruction, "unsupported {object} access", "{reason}")

MARGAY_FAULT(StackOverflow, StackOverflow, "stack overflow",
             "ran out of stack; cudaDeviceSetLimit(cudaLimitStackSize, ...) gives it more")
MARGAY_FAULT(BadJump, InvalidPc, "invalid jump", "called or jumped to something that is not a valid target")
MARGAY_FAULT(Breakpoint, Trap, "breakpoint", "stopped, with no debugger attached")
MARGAY_FAULT(Trap, Trap, "trap", "aborted the kernel")

// Of services.
MARGAY_FAULT(Assert, Assert, "failed assertion", "made the call")
MARGAY_FAULT(BadFree, IllegalAddress,
             "free of {address:#x}, which is not a live block from device malloc", "made the call")
MARGAY_FAULT(NoParentGrid, Trap, "a call of the device runtime outside a parent grid", "made the call")
MARGAY_FAULT(BadConditional, IllegalAddress,
             "cudaGraphSetConditional with a handle that is not of the running graph", "made the call")

// These have waiters in place of a thread.
MARGAY_FAULT(Deadlock, Deadlock, "deadlock", "every thread is waiting for another")
MARGAY_FAULT(DeadlockWithHost, Deadlock, "deadlock",
             "every thread is waiting for another, and the host is waiting too")
MARGAY_FAULT(Timeout, Timeout, "timeout", "still running")

#undef MARGAY_FAULT

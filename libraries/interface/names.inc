// Every exported name. Define MARGAY_LIBRARY(library, stem, soname in CUDA 12, in CUDA 13), which
// comes before the names of each Library in turn, and MARGAY_LIBRARY_NAME(name).
MARGAY_LIBRARY(0, libcublas, 12, 13)
#include "libraries/interface/names/cublas.inc"
MARGAY_LIBRARY(1, libcublasLt, 12, 13)
#include "libraries/interface/names/cublaslt.inc"
MARGAY_LIBRARY(2, libcufft, 11, 12)
#include "libraries/interface/names/cufft.inc"
MARGAY_LIBRARY(3, libcurand, 10, 10)
#include "libraries/interface/names/curand.inc"
MARGAY_LIBRARY(4, libcusolver, 11, 12)
#include "libraries/interface/names/cusolver.inc"
MARGAY_LIBRARY(5, libcusparse, 12, 12)
#include "libraries/interface/names/cusparse.inc"
MARGAY_LIBRARY(6, libcupti, 12, 13)
#include "libraries/interface/names/cupti.inc"
MARGAY_LIBRARY(7, libnccl, 2, 2)
#include "libraries/interface/names/nccl.inc"
MARGAY_LIBRARY(8, libcudnn, 9, 9)
#include "libraries/interface/names/cudnn.inc"

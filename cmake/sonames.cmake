# The names of NVIDIA's files that are links to libmargay.so in lib/margay/.
set(margay_driver_names libcuda.so libcuda.so.1 libnvidia-ml.so.1)
set(margay_library_sonames
    libcudnn.so.9
    libcublas.so.12 libcublas.so.13 libcublasLt.so.12 libcublasLt.so.13 libcufft.so.11 libcufft.so.12
    libcurand.so.10 libcusolver.so.11 libcusolver.so.12 libcusparse.so.12
    libcupti.so.12 libcupti.so.13 libnccl.so.2)

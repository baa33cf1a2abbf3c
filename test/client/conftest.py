import jitprim

# Before any test imports cuda.compute.
jitprim.accelerate_cuda_compute()

# CMake's HIP language demands this package. The compiler links the runtime by itself.

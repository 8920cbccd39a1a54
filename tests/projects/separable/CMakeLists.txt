cmake_minimum_required(VERSION 3.18)
project(Separable LANGUAGES C CXX)
enable_language(CUDA)
find_package(CUDAToolkit 11 REQUIRED)
include_directories(include)

add_library(series STATIC src/terms.cu src/series.cu)
set_target_properties(series PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 14)
target_compile_definitions(series PRIVATE "TITLE=\"sum of squares\"")

add_executable(sum src/sum.cpp src/devices.c)
target_compile_options(sum PRIVATE -Wall -Wextra -Werror)
target_compile_features(sum PRIVATE cxx_std_17)
target_link_libraries(sum series CUDA::cudart)

enable_testing()
add_test(NAME sum COMMAND sum)


# As nvcc does, optimise kernels unless told otherwise, and allow casts between pointer types.
string(PREPEND CMAKE_HIP_FLAGS "-O3 ")
add_compile_options($<$<COMPILE_LANGUAGE:HIP>:-fno-strict-aliasing>)

# By itself CMake takes only .hip files for HIP. This runs once all the targets are known.
function(compile_cu_files_as_hip folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(each IN LISTS targets)
    get_target_property(files ${each} SOURCES)
    list(FILTER files INCLUDE REGEX "\\.cu$")
    foreach(file IN LISTS files)
      get_filename_component(file "${file}" ABSOLUTE BASE_DIR "${folder}")
      set_property(SOURCE "${file}" DIRECTORY "${folder}" PROPERTY LANGUAGE HIP)
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    compile_cu_files_as_hip("${child}")
  endforeach()
endfunction()
cmake_language(DEFER CALL compile_cu_files_as_hip "${CMAKE_CURRENT_SOURCE_DIR}")
